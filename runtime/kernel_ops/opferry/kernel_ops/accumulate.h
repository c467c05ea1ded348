// What index_add, scatter_add and index_put share.
#pragma once

#include <cstdint>
#include <vector>

#include "opferry/kernel_ops/call.h"
#include "opferry/ops/index_checks.h"

namespace opferry::detail {

/// The sizes of a contiguous tensor, as [outer, rows, width] around the dimensions [first, end).
struct Slabs {
  int64_t outer;
  int64_t rows;
  int64_t width;

  Slabs(IntArrayRef sizes, size_t first, size_t end)
      : outer(detail::product(sizes.slice(0, first))),
        rows(detail::product(sizes.slice(first, end - first))),
        width(detail::product(sizes.slice(end))) {}
};

/// Whether a sum may come out in another order each time.
inline bool allows_any_order() { return !global_context().deterministicAlgorithms(); }

/// Calls `launch(context, out, first_bad)` on a contiguous form of `self`. It then waits, and
/// throws if an index was out of range. In a graph it cannot wait, so the kernel asserts instead.
template <typename Exception, typename Launch>
void accumulate_on_gpu(const char* operation, const Tensor& self, const Launch& launch) {
  detail::run_kernel(operation, self, [&](const kernels::Context& context) {
    const Tensor out = opferry::contiguous(self);
    const Tensor first_bad =
        detail::is_capturing() ? Tensor() : opferry::new_empty(self, {}, kLong);
    launch(context, opferry::data(out), detail::data_or_null<int64_t>(first_bad));
    if (const int64_t bad = opferry::defined(first_bad) ? opferry::item<int64_t>(first_bad) : -1;
        bad >= 0) {
      throw Exception(opferry::str(operation, "(): the index at position ", bad,
                                   " is out of bounds for a tensor of sizes ",
                                   opferry::sizes(self)));
    }
    if (!opferry::is_same(out, self)) opferry::copy_(self, out);
  });
}

/// The elements of an index on the CPU, in [0, size). With `from_end`, negatives count from there.
template <typename Exception>
std::vector<int64_t> positions_on_host(const Tensor& index, int64_t size, bool from_end = false) {
  const Tensor wide = opferry::contiguous(opferry::to(index, kLong));
  const int64_t* first = opferry::data<int64_t>(wide);
  std::vector<int64_t> positions(first, first + opferry::numel(wide));
  for (int64_t& position : positions) {
    if (position < (from_end ? -size : 0) || position >= size) {
      throw Exception(
          opferry::str("The index ", position, " is out of bounds for a dimension of size ", size));
    }
    if (position < 0) position += size;
  }
  return positions;
}

/// self[o, rows[i], w] += alpha * source[o, i, w], summed in a wider type and rounded once.
inline void accumulate_on_host(const Tensor& self, const Slabs& slabs,
                               const std::vector<int64_t>& rows, const Tensor& source,
                               const Scalar& alpha) {
  const bool is_floating = opferry::is_floating_point(self);
  const Tensor sums = opferry::contiguous(opferry::to(self, is_floating ? kDouble : kLong));
  const Tensor terms = opferry::contiguous(opferry::to(source, opferry::dtype(sums)));
  const auto add = [&](auto factor) {
    using Sum = decltype(factor);
    const auto* term = static_cast<const Sum*>(opferry::data(terms));
    for (int64_t slab = 0; slab < slabs.outer; ++slab) {
      for (const int64_t row : rows) {
        Sum* sum = static_cast<Sum*>(opferry::data(sums)) + (slab * slabs.rows + row) * slabs.width;
        for (int64_t column = 0; column < slabs.width; ++column) sum[column] += factor * *term++;
      }
    }
  };
  // Unsigned, so that an overflow wraps.
  is_floating ? add(alpha.toDouble()) : add(static_cast<uint64_t>(alpha.toLong()));
  if (!opferry::is_same(sums, self)) opferry::copy_(self, sums);
}

}  // namespace opferry::detail
