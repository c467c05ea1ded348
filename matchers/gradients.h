#pragma once

// PyTorch records gradients through plain C++ calls and the port does not, so those are reported.

#include <llvm/ADT/ArrayRef.h>

#include "matchers/collector.h"

namespace opferry {

/// Adds the facts of gradient_facts.h to `uses`, which were found in `declarations`.
void mark_implicit_autograd(UseCollector& collector, llvm::ArrayRef<clang::Decl*> declarations,
                            std::vector<Use>& uses);

}  // namespace opferry
