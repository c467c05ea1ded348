#include "lib/driver/inline_sources.h"

#include "lib/base/files.h"

namespace opferry {

InlineResults convert_inline_sources(const InlineSources& sources, const Options& options,
                                     const TargetData& data, const Cache& cache, Bundle& bundle) {
  if (sources.empty()) return {};
  // They make a project of their own, with a numbered folder for each Python file.
  const TemporaryFolder root;
  InlineResults results;
  std::map<fs::path, InlineResult*> by_folder;
  for (const auto& [script, files] : sources) {
    const fs::path folder = std::to_string(by_folder.size());
    by_folder.emplace(folder, &results[script]);
    for (const auto& [name, text] : files) write_file(root.path() / folder / name, text);
  }
  Options own = options;
  own.inputs = {root.path()};
  own.root = root.path();
  own.buffers = {};
  own.excludes = {};
  own.compile_database.clear();
  own.on_progress = nullptr;
  own.in_place = own.honour_gitignore = false;
  DecidedProject decided(own, data.target, data.rules, data.runtime, cache, {}, nullptr);
  Conversion conversion = {.root = decided.project.root(), .files = decided.project.files()};
  convert_cpp_files(decided, data, cache, bundle, conversion);

  for (FileChange& change : conversion.changes) {
    if (const auto found = by_folder.find(change.path.parent_path()); found != by_folder.end())
      found->second->changed.emplace(change.path.filename(), std::move(change.after));
  }
  for (Finding& finding : conversion.findings) {
    const fs::path file = finding.file;
    finding.file = file.filename();
    if (const auto found = by_folder.find(file.parent_path()); found != by_folder.end())
      found->second->findings.push_back(std::move(finding));
  }
  return results;
}

}  // namespace opferry
