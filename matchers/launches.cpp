// Kernel launches, which rely on PyTorch's stream without naming it.

#include "matchers/device_code.h"
#include "matchers/finder.h"
#include "matchers/operands.h"

namespace opferry {
namespace {

using namespace clang::ast_matchers;

void on_launch(UseCollector& collector, const clang::CUDAKernelCallExpr& launch) {
  const clang::CallExpr* configuration = launch.getConfig();
  if (configuration == nullptr || configuration->containsErrors()) return;
  // The configuration is a call whose callee stands at `<<<` and which ends at `>>>`.
  const clang::SourceLocation open = configuration->getCallee()->getBeginLoc();
  std::optional<UseDraft> draft = collector.draft(UseKind::kLaunch, open);
  if (!draft) return;
  Use& use = draft->use;
  use.names = {"kernel"};
  use.optional = true;
  if (configuration->isInstantiationDependent()) use.certainty = Certainty::kDependent;
  use.extent = use.argument_list = draft->spelling.between(open, configuration->getRParenLoc());
  describe_arguments(collector, *draft, arguments_of(*configuration),
                     configuration->getDirectCallee());
  collector.add(std::move(*draft));
}

}  // namespace

void match_launches(Finder& finder) {
  finder.on(cudaKernelCallExpr(unless(in_device_code())), on_launch);
}

}  // namespace opferry
