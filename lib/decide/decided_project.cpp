#include "lib/decide/decided_project.h"

#include <llvm/ADT/STLExtras.h>

#include "lib/base/codes.h"
#include "lib/decide/configuration_explorer.h"
#include "lib/decide/missing_headers.h"
#include "lib/decide/spelled_uses.h"
#include "opferry/convert.h"

namespace opferry {

DecidedProject::DecidedProject(const Options& options, const Target& target, const RuleTable& rules,
                               const RuntimeFiles& runtime, const Cache& cache,
                               const std::vector<fs::path>& context)
    : project(options, cache, context), problems(project.sources().size()) {
  UseLedger ledger(project, rules);
  ConfigurationExplorer explorer(options, project, rules, target, ledger);
  // A mistaken option is an error even where there turns out to be nothing to parse.
  if (explorer.has_work() || !options.torch_root.empty()) {
    frontend.emplace(options, target, Toolchain::locate(options.torch_root, target, cache),
                     runtime.files());
    Parser parser(project, rules, *frontend, cache);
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
    // In a finished port, what reads the same in both frameworks is the target's.
    if (explorer.is_port(file.id) &&
        llvm::none_of(decisions[file.id], std::mem_fn(&Decision::needs_work))) {
      decisions[file.id].clear();
    }
  }
  for (ParseProblem& problem : found) problems[problem.position.file].push_back(std::move(problem));
}

}  // namespace opferry
