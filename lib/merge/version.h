#pragma once

// One file as it is in the record, in the new conversion, or in the port.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "lib/base/files.h"
#include "opferry/sync.h"

namespace opferry {

struct Version {
  /// As much of a mode as Git keeps.
  enum class Kind : std::uint8_t { kFile, kExecutable, kLink };

  static Version of_bytes(std::string bytes, std::optional<fs::perms> mode);
  static Version of_link(const fs::path& target);
  /// Nothing unless a file or a link is there. Throws Error.
  static std::optional<Version> read(const fs::path& path);

  bool is_link() const { return kind == Kind::kLink; }
  bool is_text() const { return !is_link() && bytes && bytes->find('\0') == std::string::npos; }
  bool has_contents_of(const Version& other) const {
    return digest == other.digest && is_link() == other.is_link();
  }
  /// The same, but for line endings, which Git may have changed.
  bool has_lines_of(const Version& other) const;
  std::string fingerprint() const;

  /// What puts this at `path`, in place of `present`.
  FileUpdate put_at(const fs::path& path, const std::optional<Version>& present) const;
  FileUpdate remove_from(const fs::path& path) const;

  Kind kind = Kind::kFile;
  std::string digest;
  std::optional<std::string> bytes;  ///< Or a link's target. Absent for a very large file.
  fs::path source;                   ///< Where it was read, if it was.
  std::optional<fs::perms> mode;
};

using Tree = std::map<fs::path, Version>;

std::string digest_of(std::string_view bytes);
bool is_digest(std::string_view text);

/// The first of the folders on the way from `root` to `path` that is a file or a link instead.
std::optional<fs::path> non_folder_above(const fs::path& root, const fs::path& path);

/// Like Version::read, but follows no link below `root`.
std::optional<Version> version_at(const fs::path& root, const fs::path& path);

}  // namespace opferry
