#pragma once

// File access whose failures are an Error that names the file.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace opferry {

namespace fs = std::filesystem;

/// Throws Error if the file cannot be read.
std::string read_file(const fs::path& path);

/// Creates the folders above `path` too. Throws Error.
void write_file(const fs::path& path, std::string_view bytes);

/// Whether `path` is `folder` or lies below it, judged by spelling alone.
bool is_within(const fs::path& path, const fs::path& folder);

/// How many leading parts two paths have in common.
std::ptrdiff_t shared_depth(const fs::path& a, const fs::path& b);

/// `text`, such as a flag, with `to` wherever it names `from` or something below that.
std::string with_folder_replaced(std::string text, const fs::path& from, const fs::path& to);

/// With links resolved as far as the path exists.
fs::path real_path(const fs::path& path);

/// Like fs::is_regular_file, but an unreadable folder on the way only means "no".
bool is_file(const fs::path& path);

bool has_extension(const fs::path& path, std::initializer_list<std::string_view> extensions);

/// The real path of `path` if it is a folder, else of the folder it is in or would be in.
fs::path real_folder_of(const fs::path& path);

/// The nearest folder at or above `folder` that holds one of `names`.
std::optional<fs::path> nearest_folder_with(fs::path folder,
                                            std::initializer_list<std::string_view> names);

/// A private folder that is removed with its contents: by its owner, or after a kill by the next
/// process that makes one.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  int lock_ = -1;
};

}  // namespace opferry
