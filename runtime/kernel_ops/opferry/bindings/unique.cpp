#include "opferry/kernel_ops/unique.h"

#include "opferry/binding.h"
#include "opferry/reshaping.h"

namespace {

using opferry::Tensor;

/// The results that were asked for, and last, if `padded`, the number of values.
std::vector<Tensor> unique(const Tensor& x, std::optional<int64_t> axis, bool first, bool inverse,
                           bool counts, bool as_int64, bool padded) {
  const opferry::UniqueRequest request = {first, inverse, counts,
                                          as_int64 ? opferry::kLong : opferry::kInt};
  const Tensor slices = axis ? opferry::movedim(x, *axis, 0) : opferry::flatten(x);
  auto [found, distinct] = padded ? opferry::unique_slices_padded(slices, request)
                                  : std::tuple(opferry::unique_slices(slices, request), Tensor());
  std::vector results = {opferry::contiguous(opferry::movedim(found.values, 0, axis.value_or(0)))};
  for (const Tensor& result : {found.first, found.inverse, found.counts, distinct}) {
    if (opferry::defined(result)) results.push_back(result);
  }
  return results;
}

}  // namespace

OPFERRY_BINDINGS(module) { module.def("unique", &unique); }
