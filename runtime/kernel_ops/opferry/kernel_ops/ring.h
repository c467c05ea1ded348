// All-gather and all-reduce on a ring, and the one way by which every operator finds its ring.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "opferry/kernel_ops/call.h"
#include "opferry/kernels/ring.h"
#include "opferry/target/rings.h"

namespace opferry {

using kernels::Reduction;

/// This process's place in a ring that was registered, or else in the framework's group of that id.
inline kernels::RingPlace ring_place(int64_t ring) {
  return detail::call_library("A collective", [&] {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (!kernels::place_in_ring(ring)) {
      std::optional<kernels::Ring> group = target::find_ring(ring, kernels::new_ring_token);
      OPFERRY_CHECK_VALUE(group.has_value(), "This process is in no ring ", ring, ": ",
                          target::kHowToMakeRings);
      kernels::register_ring(ring, std::move(*group));
    }
    return *kernels::place_in_ring(ring);
  });
}

/// The ranks' tensors, joined along dimension 0.
inline Tensor all_gather(const Tensor& self, const kernels::RingPlace& place) {
  const Tensor part = opferry::contiguous(self);
  detail::Dims sizes = opferry::dim(self) > 0 ? opferry::sizes(self).vec() : detail::Dims{1};
  sizes[0] *= place.ranks;
  Tensor out = opferry::new_empty(self, sizes);
  detail::run_kernel("all_gather", self, [&](const kernels::Context& context) {
    kernels::all_gather(context, place, opferry::data(part),
                        static_cast<int64_t>(opferry::nbytes(part)), opferry::data(out));
  });
  return out;
}

inline Tensor& all_reduce_(const Tensor& self, Reduction reduction,
                           const kernels::RingPlace& place) {
  // The order of the elements in memory must be the same on every rank.
  const Tensor packed = opferry::contiguous(self);
  detail::run_kernel("all_reduce", self, [&](const kernels::Context& context) {
    kernels::all_reduce(context, place, opferry::data(packed), opferry::numel(packed),
                        detail::kernel_dtype(opferry::dtype(self), "all_reduce"), reduction,
                        opferry::data(packed));
  });
  return opferry::is_same(packed, self) ? detail::as_result(self) : opferry::copy_(self, packed);
}

inline Reduction reduction_named(const std::string& name) {
  constexpr std::pair<const char*, Reduction> kNames[] = {{"sum", Reduction::kSum},
                                                          {"avg", Reduction::kAverage},
                                                          {"product", Reduction::kProduct},
                                                          {"min", Reduction::kMinimum},
                                                          {"max", Reduction::kMaximum}};
  for (const auto& [known, reduction] : kNames) {
    if (name == known) return reduction;
  }
  throw ValueError("The reduction must be sum, avg, product, min or max, not " + name);
}

}  // namespace opferry
