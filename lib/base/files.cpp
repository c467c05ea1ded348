#include "lib/base/files.h"

#include <fmt/format.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <fstream>

#include "opferry/error.h"

namespace opferry {

std::string read_file(const fs::path& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path.string());
  if (!buffer) {
    throw Error(fmt::format("cannot read '{}': {}", path.string(), buffer.getError().message()));
  }
  return (*buffer)->getBuffer().str();
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code ignored;  // Opening the file fails as well.
  fs::create_directories(path.parent_path(), ignored);
  std::ofstream stream(path, std::ios::binary);
  if (!(stream << bytes).flush()) throw Error(fmt::format("cannot write '{}'", path.string()));
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::ptrdiff_t shared_depth(const fs::path& a, const fs::path& b) {
  return std::distance(a.begin(), std::ranges::mismatch(a, b).in1);
}

std::string with_folder_replaced(std::string text, const fs::path& from, const fs::path& to) {
  const std::string& old = from.native();
  for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + 1)) {
    const char next = text[at + old.size()];
    if (next != '\0' && next != '/' && next != '"') continue;
    text.replace(at, old.size(), to.native());
    at += to.native().size() - 1;
  }
  return text;
}

fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool has_extension(const fs::path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, path.extension().native()) > 0;
}

fs::path real_folder_of(const fs::path& path) {
  std::error_code ignored;
  const fs::path absolute = fs::absolute(path);
  return fs::weakly_canonical(
      fs::is_directory(absolute, ignored) ? absolute : absolute.parent_path(), ignored);
}

std::optional<fs::path> nearest_folder_with(fs::path folder,
                                            std::initializer_list<std::string_view> names) {
  std::error_code ignored;
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    for (const std::string_view name : names) {
      if (fs::exists(folder / name, ignored)) return folder;
    }
  }
  return std::nullopt;
}

}  // namespace opferry
