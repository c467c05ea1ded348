#include "opferry/convert.h"

#include <llvm/ADT/STLExtras.h>

#include "lib/analysis/explorer.h"
#include "lib/analysis/spelled_uses.h"
#include "lib/build_scripts.h"
#include "lib/rewrite/file_conversion.h"
#include "lib/rewrite/includes.h"

namespace opferry {
namespace {

struct Analysis {
  std::vector<std::vector<Decision>> decisions;     ///< By file.
  std::vector<std::vector<ParseProblem>> problems;  ///< By file.
};

Analysis analyse(const Options& options, const Project& project, const Target& target,
                 const RuleTable& rules, const Runtime& runtime) {
  Ledger ledger(project, rules);
  Explorer explorer(options, project, rules, ledger);
  // A mistaken option is an error even where there turns out to be nothing to parse.
  if (explorer.has_work() || !options.torch_root.empty() || !options.compile_database.empty()) {
    Parser parser(options, project, rules, target, runtime.files());
    explorer.explore(parser);
  }
  std::vector<ParseProblem> problems = explorer.problems();
  for (const SourceFile& file : project.sources()) {
    if (explorer.is_involved(file.id)) add_spelled_uses(file, project, rules, ledger, problems);
  }
  Analysis analysis = {ledger.settle(), {}};
  analysis.problems.resize(project.sources().size());
  for (ParseProblem& problem : problems) {
    analysis.problems[problem.position.file].push_back(std::move(problem));
  }
  return analysis;
}

/// The changes that bring the project's copy of the runtime up to date for `needed`.
std::vector<FileChange> copy_runtime(const Project& project, const Runtime& runtime,
                                     const std::set<std::string>& needed) {
  std::vector<FileChange> changes;
  for (const auto& [name, bytes] : runtime.files()) {
    if (!needed.contains(name)) continue;
    FileChange change = {fs::path(kRuntimeFolder) / name, std::nullopt, bytes};
    if (is_file(project.root() / change.path))
      change.before = read_file(project.root() / change.path);
    if (change.before != change.after || !llvm::binary_search(project.files(), change.path)) {
      changes.push_back(std::move(change));
    }
  }
  return changes;
}

}  // namespace

Conversion convert(const Options& options) {
  const Target target = find_target(options.rules);
  const RuleTable rules = RuleTable::load(target, options.rules);
  const Runtime runtime(target, options.rules.data_dir);
  const Project project(options);
  const Analysis analysis = analyse(options, project, target, rules, runtime);

  BuildScriptConversion scripts = convert_build_scripts(project, target, options.rules.data_dir);
  std::vector<FileChange> changes = std::move(scripts.changes);
  std::vector<Finding> findings = std::move(scripts.findings);
  std::set<std::string> needed(scripts.runtime_files.begin(), scripts.runtime_files.end());

  for (const SourceFile& file : project.sources()) {
    FileConversion converted =
        convert_file(project, file, analysis.decisions[file.id],
                     plan_includes(project, file.id, analysis.decisions, runtime),
                     analysis.problems[file.id], options.report_implicit);
    for (const Include& include : scan_directives(SourceText(converted.text)).includes) {
      needed.merge(runtime.needed_by(include.header));
    }
    llvm::move(converted.findings, std::back_inserter(findings));
    if (converted.text != file.text.bytes()) {
      changes.push_back({file.path, file.text.bytes(), std::move(converted.text)});
    }
  }

  llvm::sort(changes, [](const FileChange& a, const FileChange& b) { return a.path < b.path; });
  llvm::stable_sort(findings, [](const Finding& a, const Finding& b) {
    return std::tie(a.file, a.line, a.column) < std::tie(b.file, b.line, b.column);
  });
  Conversion conversion = {project.root(), project.files(), copy_runtime(project, runtime, needed),
                           std::move(findings), std::move(scripts.notes)};
  llvm::move(changes, std::back_inserter(conversion.changes));
  return conversion;
}

}  // namespace opferry
