#include "opferry/convert.h"

#include <llvm/ADT/STLExtras.h>

#include "lib/analysis/explorer.h"
#include "lib/analysis/spelled_uses.h"
#include "lib/build_scripts.h"
#include "lib/rewrite/file_conversion.h"
#include "lib/rewrite/includes.h"
#include "lib/verify.h"

namespace opferry {
namespace {

struct Analysis {
  std::vector<std::vector<Decision>> decisions;     ///< By file.
  std::vector<std::vector<ParseProblem>> problems;  ///< By file.
};

Analysis settle(const Project& project, const RuleTable& rules, const Explorer& explorer,
                Ledger& ledger) {
  std::vector<ParseProblem> problems = explorer.problems();
  add_spelled_uses(project, rules, explorer, ledger, problems);
  Analysis analysis = {ledger.settle(), {}};
  for (const SourceFile& file : project.sources()) {
    std::vector<ParseProblem>& own = analysis.problems.emplace_back();
    if (file.refusal)
      own.push_back({{file.id, 0}, file.refusal->code, file.refusal->message, file.refusal->hint});
  }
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

Conversion carry_out(const Options& options, const Project& project, const Target& target,
                     const Runtime& runtime, const Analysis& analysis) {
  BuildScriptConversion scripts = convert_build_scripts(project, target, options.rules.data_dir);
  std::vector<FileChange> changes = std::move(scripts.changes);
  std::vector<Finding> findings = std::move(scripts.findings);
  std::set<std::string> needed(scripts.runtime_files.begin(), scripts.runtime_files.end());

  for (const SourceFile& file : project.sources()) {
    if (file.is_library) continue;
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
  Conversion conversion = {project.root(), project.files(), copy_runtime(project, runtime, needed),
                           std::move(findings), std::move(scripts.notes)};
  llvm::move(changes, std::back_inserter(conversion.changes));
  return conversion;
}

}  // namespace

Conversion convert(const Options& options) {
  const Target target = find_target(options.rules);
  const RuleTable rules = RuleTable::load(target, options.rules);
  const Runtime runtime(target, options.rules.data_dir);
  const Project project(options);
  Ledger ledger(project, rules);
  Explorer explorer(options, project, rules, ledger);

  std::optional<Toolchain> toolchain;
  std::optional<Frontend> frontend;
  // A mistaken option is an error even where there turns out to be nothing to parse.
  if (explorer.has_work() || !options.torch_root.empty() || !options.compile_database.empty()) {
    toolchain = Toolchain::locate(options.torch_root, target);
    Parser parser(options, project, rules, frontend.emplace(options, *toolchain, runtime.files()));
    explorer.explore(parser);
  }

  Conversion conversion =
      carry_out(options, project, target, runtime, settle(project, rules, explorer, ledger));
  if (options.verify && frontend) {
    llvm::append_range(conversion.findings, verify(options, project, conversion, *frontend,
                                                   explorer.sound_configurations()));
  }
  llvm::stable_sort(conversion.findings, [](const Finding& a, const Finding& b) {
    return std::tie(a.file, a.line, a.column) < std::tie(b.file, b.line, b.column);
  });
  return conversion;
}

}  // namespace opferry
