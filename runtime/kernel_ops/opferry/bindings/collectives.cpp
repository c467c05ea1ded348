#include "opferry/binding.h"
#include "opferry/kernel_ops/c_concat.h"

namespace {

using opferry::Tensor;
using opferry::detail::call_library;
namespace kernels = opferry::kernels;

void register_ring(int64_t id, int rank, int ranks, const std::string& token, double seconds) {
  kernels::Ring ring = {rank, ranks, nullptr,
                        std::chrono::milliseconds(static_cast<int64_t>(1000 * seconds))};
  if (!token.empty()) ring.token = [token] { return token; };
  call_library("register_ring", [&] { kernels::register_ring(id, ring); });
}

void forget_ring(int64_t id) {
  call_library("forget_ring", [&] { kernels::forget_ring(id); });
}

std::string new_ring_token() {
  return call_library("new_ring_token", [] { return kernels::new_ring_token(); });
}

Tensor all_gather(const Tensor& x, int64_t ring) {
  return opferry::all_gather(x, opferry::ring_place(ring));
}

Tensor all_reduce(const Tensor& x, const std::string& reduction, int64_t ring) {
  return opferry::all_reduce_(opferry::clone(x, opferry::MemoryFormat::Contiguous),
                              opferry::reduction_named(reduction), opferry::ring_place(ring));
}

}  // namespace

OPFERRY_BINDINGS(module) {
  module.def("register_ring", &register_ring);
  module.def("forget_ring", &forget_ring);
  module.def("new_ring_token", &new_ring_token);
  module.def("all_gather", &all_gather);
  module.def("all_reduce", &all_reduce);
  module.def("c_concat", &opferry::c_concat);
  module.def("c_split", &opferry::c_split);
}
