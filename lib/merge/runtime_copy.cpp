#include "lib/merge/runtime_copy.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "lib/bundle/notice.h"
#include "lib/merge/record.h"
#include "lib/merge/text_merge.h"

namespace opferry {
namespace {

/// `latest` with the edits that `own` has. Nothing if they conflict, or no record shows them.
std::optional<std::string> with_edits(const fs::path& root, const fs::path& path,
                                      const std::string& own, const std::string& latest) {
  if (share_notice(own, latest)) return own;
  if (is_unedited_runtime(own)) return latest;
  const std::optional<std::string> base = Record::read(root).value_or(Record()).text_of(root, path);
  if (!base) return std::nullopt;
  MergedText merged =
      merge_text(path, with_checksum_of(latest, *base), with_checksum_of(latest, own), latest);
  return merged.is_clean ? std::optional(std::move(merged.text)) : std::nullopt;
}

}  // namespace

ChangesWithRuntime with_runtime(const Project& project, Bundle bundle,
                                std::vector<FileChange> changes) {
  const auto is_runtime = [](const FileChange& each) {
    return is_within(each.path, kRuntimeFolder);
  };
  // These are the helpers that were generated for the project's Python.
  for (FileChange& change : llvm::make_filter_range(changes, is_runtime))
    change.after = with_notice(change.path.native(), std::move(change.after));
  if (project.options().in_place) bundle.add_copy_in(project.root());
  ChangesWithRuntime all = {.changes = bundle.changes_to(project)};
  llvm::move(changes, std::back_inserter(all.changes));

  for (FileChange& change : llvm::make_filter_range(all.changes, is_runtime)) {
    if (!change.before) continue;
    const auto merged = with_edits(project.root(), change.path, *change.before, change.after);
    change.after = merged.value_or(*change.before);
    if (merged) continue;
    all.notes.push_back(fmt::format(
        "{} was edited, so it stays as it is, though this opferry has another version; {}",
        change.path.string(),
        is_file(project.root() / kRecordFile) ? "a sync merges the two"
                                              : "move it away to get that"));
  }
  std::erase_if(all.changes, [&](const FileChange& change) {
    return is_runtime(change) && change.before == change.after &&
           (project.options().in_place || llvm::binary_search(project.files(), change.path));
  });
  return all;
}

}  // namespace opferry
