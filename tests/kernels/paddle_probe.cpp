// Looks into the converted extension on Paddle's CPU build, where no kernel can run.
// It includes no header that opens a route: the converted code has to.
#include <unistd.h>

#include "opferry/kernel_ops/index_add.h"
#include "opferry/kernel_ops/index_put.h"
#include "opferry/kernel_ops/layer_norm.h"
#include "opferry/kernel_ops/scatter_add.h"
#include "opferry/kernel_ops/unique.h"
#include "opferry/ops/routes.h"
#include "opferry/process_group.h"

namespace {

using opferry::Tensor;
namespace routes = opferry::detail::routes;

template <typename Result, typename... Parameters>
void divert(opferry::detail::Route<Result(Parameters...)>& route,
            Result (*expected)(Parameters...)) {
  OPFERRY_CHECK(route.kernel == expected, "the route is not open");
  route.kernel = [](Parameters...) -> Result { OPFERRY_ERROR("took the route"); };
}

/// Has the description of `tensor`, says that it is on a GPU, and must not be read.
Tensor as_if_on_gpu(const Tensor& tensor) {
  const Tensor memory =
      opferry::target::wrap(opferry::data(tensor), 1 << 10, {opferry::kCUDA, 0}, {});
  return opferry::target::view(memory, tensor.dtype(), opferry::sizes(tensor),
                               opferry::strides(tensor), 0);
}

}  // namespace

PYBIND11_MODULE(probe, m) {
  m.def("as_if_on_gpu", &as_if_on_gpu);
  m.def("set_deterministic",
        [](bool on) { opferry::global_context().setDeterministicAlgorithms(on, false); });
  m.def("divert_routes", [] {
    divert(routes::index_add, opferry::kernel_ops::index_add_);
    divert(routes::scatter_add, opferry::kernel_ops::scatter_add_);
    divert(routes::index_put, opferry::kernel_ops::accumulate_at);
    divert(routes::layer_norm, opferry::native_layer_norm);
    divert(routes::unique, opferry::kernel_ops::distinct_slices);
  });
  m.def("place_in", [](const opferry::ProcessGroup& group) {
    return std::pair(group.getRank(), group.getSize());
  });
  m.def("rank_in",
        [](const std::string& name) { return opferry::resolve_process_group(name)->getRank(); });
  m.def("token_of", [](int64_t ring) {
    return opferry::target::find_ring(ring, [] { return std::to_string(getpid()); })->token();
  });
}
