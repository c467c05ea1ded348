#pragma once

// Names that CUDA shares with PyTorch must be left alone inside kernels.

#include <clang/ASTMatchers/ASTMatchers.h>

namespace opferry {

/// Clang marks every lambda and constexpr function as `__device__`, so only written marks count.
AST_MATCHER(clang::FunctionDecl, is_device_function) {
  std::ignore = std::tie(Finder, Builder);
  const auto* device = Node.getAttr<clang::CUDADeviceAttr>();
  return Node.hasAttr<clang::CUDAGlobalAttr>() || (device != nullptr && !device->isImplicit());
}

/// Matches what runs on the GPU, where there are neither tensors nor PyTorch's streams.
inline clang::ast_matchers::StatementMatcher in_device_code() {
  using namespace clang::ast_matchers;
  return stmt(hasAncestor(functionDecl(is_device_function())));
}

}  // namespace opferry
