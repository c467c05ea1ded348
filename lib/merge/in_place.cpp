#include "lib/merge/in_place.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include "lib/base/codes.h"
#include "lib/discover/discovery.h"
#include "lib/discover/gitignore.h"
#include "lib/merge/code_text.h"
#include "lib/merge/record.h"
#include "lib/merge/text_merge.h"

namespace opferry {
namespace {

constexpr std::size_t kMostFilesNamed = 5;

void leave_alone(Conversion& conversion, const fs::path& path) {
  std::erase_if(conversion.changes, [&](const FileChange& change) { return change.path == path; });
  std::erase_if(conversion.findings,
                [&](const Finding& each) { return each.file == path.native(); });
}

/// Which files may be edited where they lie.
class Bounds {
 public:
  explicit Bounds(const Project& project) : root_(project.root()), ignored_(root_) {
    for (const fs::path& input : project.options().inputs) {
      named_.insert(real_path(input));
      if (fs::is_directory(input)) folders_.emplace_back(real_path(input), real_path(input));
    }
  }

  /// Why the file may not be, if so.
  std::optional<std::string> objection(const fs::path& path) {
    const fs::path real = real_path(root_ / path);
    if (const std::optional<fs::path> tree = foreign_tree_around(real))
      return fmt::format("it is a part of '{}'", tree->string());
    if (named_.contains(real)) return std::nullopt;
    if (!is_within(real, root_)) return "it is a link that leads out of the project";
    if (!is_ignored(real)) return std::nullopt;
    if (!tracked_) tracked_ = tracked_despite_patterns(root_);
    return llvm::is_contained(*tracked_, real) ? std::nullopt : std::optional("Git ignores it");
  }

 private:
  /// A folder that was named is not ignored itself.
  bool is_ignored(const fs::path& real) const {
    return ignored_.contain(real.lexically_relative(root_)) &&
           llvm::none_of(folders_, [&](const auto& named) {
             const auto& [folder, ignored] = named;
             return is_within(real, folder) && !ignored.contain(real.lexically_relative(folder));
           });
  }

  fs::path root_;
  IgnoredPaths ignored_;
  std::set<fs::path> named_;
  std::vector<std::pair<fs::path, IgnoredPaths>> folders_;
  std::optional<std::vector<fs::path>> tracked_;
};

/// No use of PyTorch is passed over in silence, also not in a file that was never listed.
void note_ignored_code(const Project& project, Conversion& conversion) {
  std::vector<std::string> ignored;
  for (const fs::path& input : project.options().inputs) {
    if (!fs::is_directory(input)) continue;
    for (const fs::path& file : list_readable_files(real_path(input), false)) {
      const fs::path path = file.lexically_relative(project.root());
      if (ignored.size() <= kMostFilesNamed && is_code_name(path) &&
          !llvm::binary_search(project.files(), path) && !project.is_excluded(path) &&
          is_file(file) && spells_torch(without_comments(path, read_file(file)))) {
        ignored.push_back(path);
      }
    }
  }
  if (ignored.empty()) return;
  if (ignored.size() > kMostFilesNamed) ignored.back() = "and more";
  conversion.notes.push_back(
      fmt::format("Git ignores these files, so they are not converted unless you name them: {}",
                  fmt::join(ignored, ", ")));
}

}  // namespace

void confine_to_project(const Project& project, Conversion& conversion) {
  Bounds bounds(project);
  std::map<fs::path, std::string> refused;
  for (const FileChange& change : conversion.changes) {
    if (is_within(change.path, kRuntimeFolder)) continue;
    if (auto objection = bounds.objection(change.path)) refused.emplace(change.path, *objection);
  }
  for (const auto& [path, objection] : refused) {
    leave_alone(conversion, path);
    conversion.findings.push_back(
        {.file = path,
         .line = 1,
         .column = 1,
         .status = Status::kUnanalysed,
         .code = codes::kOutsideProject,
         .message = "this file uses PyTorch, and is not edited in place since " + objection,
         .hint = foreign_tree_around(real_path(project.root() / path))
                     ? "convert it into another folder, with -o"
                     : "name it as an input, or exclude it"});
  }
  const auto is_runtime = [](const FileChange& change) {
    return is_within(change.path, kRuntimeFolder);
  };
  if (foreign_tree_around(project.root() / kRuntimeFolder) ||
      (!refused.empty() && llvm::all_of(conversion.changes, is_runtime))) {
    conversion.changes.clear();
  }
  if (project.options().honour_gitignore) note_ignored_code(project, conversion);
}

void report_conflicts(const Project& project, Conversion& conversion) {
  const std::optional<fs::path> port = nearest_folder_with(project.root(), {kRecordFile});
  if (!port) return;
  const Record record = Record::read(*port).value_or(Record());
  for (const fs::path& path : project.files()) {
    const fs::path location = project.root() / path;
    if (!is_code_name(path) || !is_file(location) || project.options().buffers.contains(location) ||
        (project.is_excluded(path) && !is_within(path, kRuntimeFolder))) {
      continue;
    }
    const std::string text = read_file(location);
    if (find_conflicts(path, text, "").empty()) continue;
    const auto base = record.text_of(*port, location.lexically_relative(*port));
    const std::vector<Finding> conflicts = find_conflicts(path, text, base.value_or(""));
    if (!conflicts.empty()) leave_alone(conversion, path);
    llvm::append_range(conversion.findings, conflicts);
  }
}

}  // namespace opferry
