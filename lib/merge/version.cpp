#include "lib/merge/version.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

#include <array>
#include <cstring>

#include "lib/base/descriptor.h"
#include "lib/merge/text_merge.h"
#include "opferry/error.h"

namespace opferry {
namespace {

constexpr std::size_t kDigestBytes = 16;
constexpr std::size_t kLargestHeld = 32 << 20;

std::string finish(llvm::BLAKE3& hash) { return llvm::toHex(hash.final<kDigestBytes>(), true); }

Version::Kind kind_of(std::optional<fs::perms> mode) {
  const bool may_run = mode && (*mode & fs::perms::owner_exec) != fs::perms::none;
  return may_run ? Version::Kind::kExecutable : Version::Kind::kFile;
}

fs::file_status status_of(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path, error);
  // A file that cannot be seen must not pass for one that was deleted.
  if (!fs::status_known(status))
    throw Error(fmt::format("cannot read '{}': {}", path.string(), error.message()));
  return status;
}

}  // namespace

std::string digest_of(std::string_view bytes) {
  llvm::BLAKE3 hash;
  hash.update(bytes);
  return finish(hash);
}

bool is_digest(std::string_view text) {
  return text.size() == 2 * kDigestBytes && llvm::all_of(text, llvm::isHexDigit);
}

Version Version::of_bytes(std::string bytes, std::optional<fs::perms> mode) {
  return {
      .kind = kind_of(mode), .digest = digest_of(bytes), .bytes = std::move(bytes), .mode = mode};
}

Version Version::of_link(const fs::path& target) {
  return {.kind = Kind::kLink, .digest = digest_of(target.native()), .bytes = target};
}

std::optional<Version> Version::read(const fs::path& path) {
  const fs::file_status status = status_of(path);
  if (fs::is_symlink(status)) return of_link(fs::read_symlink(path));
  if (!fs::is_regular_file(status)) return std::nullopt;
  Version version = {.kind = kind_of(status.permissions()),
                     .bytes = "",
                     .source = path,
                     .mode = status.permissions()};
  // Not mapped, since an editor may shorten it meanwhile.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  llvm::BLAKE3 hash;
  std::array<char, 1 << 16> block;
  while (const ssize_t size = file ? ::read(file.number(), block.data(), block.size()) : -1) {
    if (size < 0)
      throw Error(fmt::format("cannot read '{}': {}", path.string(), std::strerror(errno)));
    hash.update(llvm::StringRef(block.data(), size));
    if (version.bytes && version.bytes->append(block.data(), size).size() > kLargestHeld)
      version.bytes.reset();
  }
  version.digest = finish(hash);
  return version;
}

bool Version::has_lines_of(const Version& other) const {
  return has_contents_of(other) ||
         (is_text() && other.is_text() && with_line_feeds(*bytes) == with_line_feeds(*other.bytes));
}

std::string Version::fingerprint() const {
  return fmt::format("{}:{}", static_cast<int>(kind), digest);
}

FileUpdate Version::put_at(const fs::path& path, const std::optional<Version>& present) const {
  using enum FileUpdate::Action;
  const FileUpdate::Action for_file = bytes ? kWrite : kCopy;
  return {.path = path,
          .action = is_link() ? kLink : for_file,
          .content = bytes ? *bytes : source.native(),
          .mode = mode,
          .before = present ? present->fingerprint() : "",
          .after = fingerprint()};
}

FileUpdate Version::remove_from(const fs::path& path) const {
  return {.path = path, .action = FileUpdate::Action::kRemove, .before = fingerprint()};
}

std::optional<fs::path> non_folder_above(const fs::path& root, const fs::path& path) {
  fs::path way;
  for (const fs::path& name : path.parent_path()) {
    const fs::file_status status = status_of(root / (way /= name));
    if (!fs::exists(status)) break;
    if (!fs::is_directory(status)) return way;
  }
  return std::nullopt;
}

std::optional<Version> version_at(const fs::path& root, const fs::path& path) {
  return non_folder_above(root, path) ? std::nullopt : Version::read(root / path);
}

std::string fingerprint(const fs::path& root, const fs::path& path) {
  constexpr const char* kTaken = "taken";
  if (non_folder_above(root, path)) return kTaken;
  if (const std::optional<Version> version = Version::read(root / path))
    return version->fingerprint();
  const fs::file_status status = status_of(root / path);
  if (!fs::is_directory(status)) return fs::exists(status) ? kTaken : "";
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / path)) {
    if (!fs::is_directory(entry.symlink_status())) return kTaken;
  }
  return "";
}

bool is_safe_path(const fs::path& path) {
  const auto is_safe = [](const fs::path& name) {
    return !llvm::is_contained({"", ".", "..", ".git"}, name.native());
  };
  return !path.empty() && path.is_relative() && llvm::all_of(path, is_safe) &&
         path.native().find('\0') == std::string::npos;
}

Step step_in_place(const FileChange& change, const fs::path& root, const fs::path& path) {
  const fs::file_status status = status_of(root / path);
  const auto mode = fs::exists(status) ? std::optional(status.permissions()) : std::nullopt;
  std::optional<Version> before;
  if (change.before) before = Version::of_bytes(*change.before, mode);
  return {.updates = {Version::of_bytes(change.after, mode).put_at(path, before)}};
}

}  // namespace opferry
