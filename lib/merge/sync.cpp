// A sync from end to end: how much of the project the inputs cover, the merge, and its report.

#include "opferry/sync.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "lib/discover/discovery.h"
#include "lib/merge/code_text.h"
#include "lib/merge/hand_ports.h"
#include "lib/merge/pure_output.h"
#include "lib/merge/tree_merge.h"
#include "opferry/error.h"

namespace opferry {
namespace {

constexpr std::size_t kLargestRecordedData = 4 << 20;
/// With fewer files, an upstream may well have replaced them all.
constexpr std::size_t kLeastFilesOfAnotherProject = 3;

bool is_of_project(const fs::path& path) { return !is_within(path, kRuntimeFolder); }

/// Only a folder among the inputs shows that a file is no longer in it.
std::set<fs::path> deleted_upstream(const Port& port, const Tree& output, const fs::path& root,
                                    const std::vector<fs::path>& inputs) {
  std::vector<fs::path> folders;
  llvm::copy_if(inputs, std::back_inserter(folders),
                [](const fs::path& input) { return fs::is_directory(input); });
  std::set<fs::path> deleted;
  const auto consider = [&](const fs::path& path) {
    const auto holds_it = [&](const fs::path& folder) { return is_within(root / path, folder); };
    if (!output.contains(path) && llvm::any_of(folders, holds_it)) deleted.insert(path);
  };
  llvm::for_each(llvm::make_first_range(port.record().entries), consider);
  // The runtime's files show by themselves whether they are ours.
  if (fs::is_directory(fs::symlink_status(port.root() / kRuntimeFolder))) {
    for (const fs::path& file : list_readable_files(port.root() / kRuntimeFolder, false)) {
      const fs::path path = file.lexically_relative(port.root());
      const std::optional<Version>& version = port.file(path);
      if (version && is_unedited(path, *version, {})) consider(path);
    }
  }
  return deleted;
}

/// The record is committed, so it must not hold what upstream keeps out of Git, such as secrets.
std::set<fs::path> opaque_files(const Tree& output, const Conversion& conversion) {
  const IgnoredPaths ignored(conversion.root);
  std::set<fs::path> opaque;
  for (const auto& [path, version] : output) {
    if (is_code_name(path) || !version.is_text()) continue;
    if (version.bytes->size() > kLargestRecordedData || is_build_product(path) ||
        ignored.contain(path))
      opaque.insert(path);
  }
  for (const fs::path& file : tracked_despite_patterns(conversion.root))
    opaque.erase(file.lexically_relative(conversion.root));
  for (const FileChange& change : conversion.changes) opaque.erase(change.path);
  return opaque;
}

/// `rm -r PORT/*` leaves the record, and asks for a new start.
bool was_emptied(const Port& port) {
  return port.has_record() &&
         llvm::all_of(fs::directory_iterator(port.root()), [](const fs::directory_entry& entry) {
           return entry.path().filename().native().starts_with('.');
         });
}

std::set<fs::path> files_to_restore(const Port& port, const Tree& output,
                                    std::span<const fs::path> named) {
  std::set<fs::path> restored;
  for (const fs::path& given : named) {
    const fs::path folder = (port.root() / given / "").lexically_normal().parent_path();
    bool is_known = false;
    for (const fs::path& path : llvm::make_first_range(output)) {
      const fs::path& place = port.record().entries.contains(path) ? port.place_of(path) : path;
      if (!is_within(port.root() / path, folder) && !is_within(port.root() / place, folder))
        continue;
      is_known = true;
      restored.insert(path);
    }
    if (!is_known)
      throw Error(
          fmt::format("cannot restore '{}': the conversion has no such file", given.string()));
  }
  if (was_emptied(port)) {
    for (const fs::path& path : llvm::make_first_range(output)) {
      if (!port.file(path)) restored.insert(path);
    }
  }
  return restored;
}

/// A mistyped input, or a second project for the same folder, must not take a port apart.
bool is_another_project(const Port& port, const Incoming& incoming, const TreeMerge& merge) {
  std::size_t recorded = 0;
  for (const auto& [path, entry] : port.record().entries) {
    if (!is_of_project(path) || entry.is_gone) continue;
    if (!incoming.deleted.contains(path)) return false;
    ++recorded;
  }
  const auto is_rename = [](const FileOutcome& each) {
    return each.kind == FileOutcome::Kind::kRenamed;
  };
  return recorded >= kLeastFilesOfAnotherProject && llvm::none_of(merge.outcomes, is_rename) &&
         !was_emptied(port);
}

}  // namespace

Sync plan_sync(Conversion conversion, const Options& options, const fs::path& port_root,
               std::span<const fs::path> restored) {
  std::vector<fs::path> inputs;
  llvm::transform(options.inputs, std::back_inserter(inputs), resolve_input);
  const Port port(port_root, inputs);
  Incoming incoming = {.output = pure_output(conversion)};
  const bool is_whole = llvm::is_contained(inputs, conversion.root);
  complete_runtime(incoming.output, port, options, is_whole);
  incoming.deleted = deleted_upstream(port, incoming.output, conversion.root, inputs);
  incoming.opaque = opaque_files(incoming.output, conversion);
  incoming.restored = files_to_restore(port, incoming.output, restored);
  TreeMerge merge = merge_trees(port, incoming);
  if (is_another_project(port, incoming, merge)) {
    incoming.deleted.clear();
    merge = merge_trees(port, incoming);
    merge.notes.emplace_back(
        "the input has none of the port's files, so it is taken for another project and nothing "
        "is removed");
  }

  Sync sync = {.port = port_root, .is_first = !port.has_record()};
  sync.steps = steps_to_store_texts(port_root, merge.record, incoming.output);
  llvm::move(merge.steps, std::back_inserter(sync.steps));
  if (Step last = step_to_write(port_root, merge.record); !last.updates.empty())
    sync.steps.push_back(std::move(last));

  sync.outcomes = std::move(merge.outcomes);
  llvm::sort(sync.outcomes, [](const FileOutcome& a, const FileOutcome& b) {
    return std::tie(a.kind, a.path) < std::tie(b.kind, b.path);
  });
  for (const auto& [path, text] : merge.edited)
    settle_hand_ports(conversion, path, incoming.output.at(path).bytes.value_or(""), text);
  llvm::move(merge.conflicts, std::back_inserter(conversion.findings));
  llvm::move(merge.notes, std::back_inserter(conversion.notes));
  llvm::stable_sort(conversion.findings,
                    [](const Finding& a, const Finding& b) { return a.file < b.file; });
  sync.conversion = std::move(conversion);
  return sync;
}

std::optional<fs::path> find_upstream_root(const std::vector<fs::path>& inputs,
                                           const fs::path& port) {
  const std::optional<Record> record = Record::read(port);
  if (!record || inputs.empty()) return std::nullopt;
  std::vector<fs::path> recorded;
  llvm::copy_if(llvm::make_first_range(record->entries), std::back_inserter(recorded),
                is_of_project);
  const auto count_below = [&](const fs::path& folder) {
    return llvm::count_if(recorded, [&](const fs::path& path) { return is_file(folder / path); });
  };
  fs::path own_root = real_folder_of(inputs.front());
  for (const fs::path& input : inputs) {
    while (!is_within(real_folder_of(input), own_root)) own_root = own_root.parent_path();
  }
  const std::ptrdiff_t own_count = count_below(own_root);
  if (2 * own_count >= std::ssize(recorded)) return std::nullopt;
  for (fs::path up = own_root.parent_path(); up.has_relative_path() && up != port;
       up = up.parent_path()) {
    const std::ptrdiff_t count = count_below(up);
    if (count > 2 * own_count && 2 * count >= std::ssize(recorded)) return up;
  }
  return std::nullopt;
}

}  // namespace opferry
