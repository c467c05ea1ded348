#include "lib/discover/gitignore.h"

#include <fnmatch.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "lib/base/git.h"

namespace opferry {
namespace {

bool matches(llvm::ArrayRef<std::string> parts, const fs::path& path) {
  // reached[i]: the first i parts match all of the path so far.
  std::vector<bool> reached(parts.size() + 1);
  reached[0] = true;
  for (const fs::path& name : path) {
    std::vector<bool> next(reached.size());
    for (const auto& [i, part] : llvm::enumerate(parts)) {
      if (!reached[i]) continue;
      if (part == "**") {
        reached[i + 1] = next[i] = next[i + 1] = true;
      } else if (fnmatch(part.c_str(), name.c_str(), 0) == 0) {
        next[i + 1] = true;
      }
    }
    reached = std::move(next);
  }
  return reached.back();
}

}  // namespace

GitIgnore GitIgnore::down_to(const fs::path& folder, const fs::path& root) {
  const bool is_top = folder == root || !folder.has_relative_path();
  return (is_top ? GitIgnore() : down_to(folder.parent_path(), root)).within(folder);
}

GitIgnore GitIgnore::within(const fs::path& folder) const {
  GitIgnore result = *this;
  result.read(folder / ".git/info/exclude", folder);
  result.read(folder / ".gitignore", folder);
  return result;
}

void GitIgnore::read(const fs::path& file, const fs::path& base) {
  if (!is_file(file)) return;
  const std::string text = read_file(file);
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    line.consume_front("\xEF\xBB\xBF");
    line.consume_back("\r");
    while (line.ends_with(" ") && !line.ends_with("\\ ")) line = line.drop_back();
    if (line.empty() || line.starts_with("#")) continue;
    Pattern pattern = {.base = base,
                       .includes_again = line.consume_front("!"),
                       .only_folders = line.consume_back("/")};
    if (!line.contains('/')) pattern.parts.emplace_back("**");
    for (const llvm::StringRef part : llvm::split(line.ltrim('/'), '/'))
      pattern.parts.push_back(part.str());
    patterns_.push_back(std::move(pattern));
  }
}

bool GitIgnore::ignores(const fs::path& path, bool is_folder) const {
  for (const Pattern& pattern : llvm::reverse(patterns_)) {
    if ((is_folder || !pattern.only_folders) &&
        matches(pattern.parts, path.lexically_relative(pattern.base))) {
      return !pattern.includes_again;
    }
  }
  return false;
}

IgnoredPaths::IgnoredPaths(const fs::path& folder) : folder_(folder) {
  by_folder_[""] =
      GitIgnore::down_to(folder, nearest_folder_with(folder, {".git"}).value_or(folder));
}

bool IgnoredPaths::contain(const fs::path& relative) const {
  const std::optional<GitIgnore>& patterns = patterns_in(relative.parent_path());
  return !patterns || patterns->ignores(folder_ / relative, false);
}

const std::optional<GitIgnore>& IgnoredPaths::patterns_in(const fs::path& relative) const {
  const auto [entry, is_new] = by_folder_.try_emplace(relative);
  if (!is_new) return entry->second;
  const std::optional<GitIgnore>& above = patterns_in(relative.parent_path());
  if (above && !above->ignores(folder_ / relative, true))
    entry->second = above->within(folder_ / relative);
  return entry->second;
}

std::vector<fs::path> tracked_despite_patterns(const fs::path& folder) {
  if (!nearest_folder_with(folder, {".git"})) return {};
  const ProgramResult listed =
      run_git(folder, {"ls-files", "-z", "--cached", "--ignored", "--exclude-standard"});
  std::vector<fs::path> files;
  for (const llvm::StringRef name : llvm::split(listed.output, '\0')) {
    if (!name.empty()) files.push_back(folder / name.str());
  }
  return files;
}

}  // namespace opferry
