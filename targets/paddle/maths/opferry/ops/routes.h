// The operators that leave Paddle's kernels for the kernel library's, on a GPU, while determinism
// is asked for. Including a header of opferry/deterministic/ anywhere in a module opens that
// operator's route. So a project carries only the kernels that it uses.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>

#include "opferry/context.h"
#include "opferry/ops/distinct.h"
#include "opferry/ops/index_checks.h"

namespace opferry::detail {

template <typename Signature>
struct Route {
  Signature* kernel = nullptr;

  bool serves(const Tensor& tensor) const {
    if (!opferry::is_cuda(tensor) || !global_context().deterministicAlgorithms()) return false;
    if (kernel != nullptr) return true;
    OPFERRY_WARN_ONCE("Determinism is asked for, but this module was built without opferry's ",
                      "kernel for an operator that it calls. Paddle's may not repeat its bits");
    return false;
  }
};

// Hidden, since another module may have been built with other kernels.
namespace routes {
using Optional = const std::optional<Tensor>&;
OPFERRY_HIDDEN inline Route<Tensor&(const Tensor&, int64_t, const Tensor&, const Tensor&,
                                    const Scalar&)>
    index_add;
OPFERRY_HIDDEN inline Route<Tensor&(const Tensor&, int64_t, const Tensor&, const Tensor&)>
    scatter_add;
OPFERRY_HIDDEN inline Route<void(const Tensor&, const IndicesByDim&, const Tensor&)> index_put;
OPFERRY_HIDDEN inline Route<std::tuple<Tensor, Tensor, Tensor>(const Tensor&, IntArrayRef, Optional,
                                                               Optional, double)>
    layer_norm;
OPFERRY_HIDDEN inline Route<Distinct(const Tensor&, bool, bool)> unique;
}  // namespace routes

}  // namespace opferry::detail

#ifdef OPFERRY_WITH_KERNELS
#define OPFERRY_DETAIL_OPEN_ROUTE(name, function)                                            \
  namespace opferry::detail::routes {                                                        \
  OPFERRY_HIDDEN inline const bool name##_is_open = ((name).kernel = (function)) != nullptr; \
  }
#else
#define OPFERRY_DETAIL_OPEN_ROUTE(name, function)
#endif
