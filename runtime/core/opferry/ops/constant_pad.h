// Padding with a constant, and the options of `pad`, whose other modes are up to the target.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "opferry/tensor.h"

namespace opferry {

/// `pad` has a before and an after for each dimension, from the last. A negative one cuts.
inline Tensor constant_pad_nd(const Tensor& self, IntArrayRef pad, const Scalar& value = 0) {
  const int64_t rank = opferry::dim(self);
  const auto padded = static_cast<int64_t>(pad.size() / 2);
  OPFERRY_CHECK(pad.size() % 2 == 0 && padded <= rank, "The padding ", pad,
                " is not one pair for each of at most ", rank, " dimensions");
  Tensor kept = self;
  detail::Dims sizes = opferry::sizes(self).vec();
  for (int64_t i = 0; i < padded; ++i) {
    const int64_t dim = rank - 1 - i;
    const int64_t front = std::max<int64_t>(-pad[2 * i], 0);
    const int64_t back = std::max<int64_t>(-pad[2 * i + 1], 0);
    kept = opferry::narrow(kept, dim, front, sizes[dim] - front - back);
    sizes[dim] += pad[2 * i] + pad[2 * i + 1];
  }
  if (opferry::sizes(kept) == sizes) return opferry::clone(kept);
  Tensor result =
      opferry::empty(sizes, opferry::options(self), opferry::suggest_memory_format(self));
  Tensor place = opferry::fill_(result, value);
  for (int64_t i = 0; i < padded; ++i) {
    const int64_t dim = rank - 1 - i;
    place = opferry::narrow(place, dim, std::max<int64_t>(pad[2 * i], 0), opferry::size(kept, dim));
  }
  opferry::copy_(place, kept);
  return result;
}

class PadFuncOptions {
 public:
  PadFuncOptions(std::vector<int64_t> pad) : pad_(std::move(pad)) {}

  PadFuncOptions& value(double value) {
    value_ = value;
    return *this;
  }
  /// Keeps the pointer, which is that of a literal.
  PadFuncOptions& mode(const char* mode) {
    mode_ = mode;
    return *this;
  }
  double value() const { return value_; }
  const char* mode() const { return mode_; }
  const std::vector<int64_t>& pad() const { return pad_; }

 private:
  std::vector<int64_t> pad_;
  const char* mode_ = "constant";
  double value_ = 0;
};

}  // namespace opferry
