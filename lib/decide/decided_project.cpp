#include "lib/decide/decided_project.h"

#include <llvm/ADT/STLExtras.h>

#include "lib/base/codes.h"
#include "lib/decide/configuration_explorer.h"
#include "lib/decide/missing_headers.h"
#include "lib/decide/spelled_uses.h"
#include "lib/source/suppressions.h"
#include "opferry/convert.h"

namespace opferry {
namespace {

/// In a port, what both frameworks accept is the target's, unless it may have come from upstream.
void leave_the_targets_code(const SourceFile& file, const Target& target,
                            std::vector<Decision>& decisions) {
  const bool is_finished = llvm::none_of(decisions, std::mem_fn(&Decision::needs_work));
  const auto is_shared = [&](const Decision& decision) {
    return decision.status == Status::kCaveat && decision.api.starts_with(target.cpp_name + "::");
  };
  Suppressions suppressions(file.text);
  std::erase_if(decisions, [&](const Decision& decision) {
    const Origin origin = file.origin_at(decision.name.begin);
    if (!is_shared(decision) || origin == Origin::kNotAsked) return is_finished;
    // The comment that a user was told to write must not seem useless once it is committed.
    return origin == Origin::kPort &&
           !suppressions.take(file.text.line_number(decision.name.begin));
  });
  for (Decision& decision : llvm::make_filter_range(decisions, is_shared)) {
    if (file.origin_at(decision.name.begin) != Origin::kUnknown) continue;
    decision.code = codes::kUnknownOrigin;
    decision.hint = kUnknownOriginHint;
  }
}

}  // namespace

DecidedProject::DecidedProject(const Options& options, const Target& target, const RuleTable& rules,
                               const RuntimeFiles& runtime, const Cache& cache,
                               const std::vector<fs::path>& context, OriginFinder find_origins,
                               Keepers* keepers)
    : project(options, cache, context, std::move(find_origins)),
      problems(project.sources().size()) {
  UseLedger ledger(project, rules);
  ConfigurationExplorer explorer(options, project, rules, target, ledger);
  // A mistaken option is an error even where there turns out to be nothing to parse.
  if (explorer.has_work() || !options.torch_root.empty()) {
    frontend.emplace(options, target, Toolchain::locate(options.torch_root, target, cache),
                     runtime.files());
    Parser parser(project, rules, *frontend, cache, keepers);
    explorer.explore(parser);
  }

  std::vector<ParseProblem> found = explorer.problems();
  add_spelled_uses(project, frontend ? frontend->toolchain().torch_include : fs::path(), rules,
                   explorer, ledger, found);
  decisions = ledger.settle();
  for (const FileId id : gather_missing_headers(project, explorer, found)) {
    std::erase_if(decisions[id],
                  [](const Decision& decision) { return decision.code == codes::kUninstantiated; });
  }
  sound_configurations = explorer.sound_configurations();
  for (const SourceFile& file : project.sources()) {
    if (const auto& refusal = file.refusal) {
      problems[file.id].push_back({{file.id, 0}, refusal->code, refusal->message, refusal->hint});
    }
    if (explorer.lacks_includer(file.id)) headers_lacking_includer.push_back(file.location);
    if (explorer.is_port(file.id)) leave_the_targets_code(file, target, decisions[file.id]);
  }
  for (ParseProblem& problem : found) problems[problem.position.file].push_back(std::move(problem));
}

}  // namespace opferry
