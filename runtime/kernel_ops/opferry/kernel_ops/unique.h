// The distinct slices of a tensor, with where each first appears. NaN differs from everything.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <vector>

#include "opferry/kernel_ops/call.h"
#include "opferry/kernels/unique.h"
#include "opferry/ops/distinct.h"

namespace opferry {

/// One that was not asked for is undefined.
struct UniqueTensors {
  Tensor values;   ///< in ascending order
  Tensor first;    ///< where each first appears
  Tensor inverse;  ///< where each of the input is among the values
  Tensor counts;
};

struct UniqueRequest {
  bool first = true;
  bool inverse = true;
  bool counts = true;
  DataType index_dtype = kLong;
};

namespace detail {

/// The checked input, contiguous, and the results once there is room for them.
struct UniqueCall {
  Tensor slices;
  UniqueRequest request;
  kernels::Unique arguments;
  UniqueTensors results;

  UniqueCall(const Tensor& input, const UniqueRequest& wanted)
      : slices(opferry::contiguous(input)), request(wanted) {
    detail::require_dimensions(slices, "unique");
    OPFERRY_CHECK_VALUE(request.index_dtype == kLong || request.index_dtype == kInt,
                        "unique() gives int32 or int64 indices");
    arguments = {opferry::data(slices), detail::kernel_dtype(opferry::dtype(slices), "unique"),
                 opferry::size(slices, 0), detail::product(opferry::sizes(slices).slice(1)),
                 detail::kernel_dtype(request.index_dtype, "unique")};
  }

  kernels::UniqueResults make_room(int64_t distinct) {
    const auto indices = [&](bool wanted, int64_t count) {
      return wanted ? opferry::new_empty(slices, {count}, request.index_dtype) : Tensor();
    };
    Dims sizes = opferry::sizes(slices).vec();
    sizes[0] = distinct;
    results = {opferry::new_empty(slices, sizes), indices(request.first, distinct),
               indices(request.inverse, arguments.count), indices(request.counts, distinct)};
    return {opferry::data(results.values), detail::data_or_null(results.first),
            detail::data_or_null(results.inverse), detail::data_or_null(results.counts)};
  }
};

/// `Key` is double or int64_t.
template <typename Key>
void unique_on_host(UniqueCall& call) {
  const Tensor keys = opferry::to(call.slices, CppTypeToScalarType<Key>::value);
  const Key* elements = opferry::data<Key>(keys);
  const auto row = [&](int64_t i) { return elements + i * call.arguments.width; };
  std::vector<int64_t> order(call.arguments.count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
    return std::lexicographical_compare(row(a), row(a + 1), row(b), row(b + 1), [](Key x, Key y) {
      return x < y || (std::isnan(y) && !std::isnan(x));
    });
  });

  std::vector<int64_t> first;
  std::vector<int64_t> inverse(order.size());
  std::vector<int64_t> counts;
  for (const int64_t i : order) {
    if (first.empty() || !std::equal(row(i), row(i + 1), row(first.back()))) {
      first.push_back(i);
      counts.push_back(0);
    }
    inverse[i] = static_cast<int64_t>(first.size()) - 1;
    ++counts.back();
  }

  auto* values = static_cast<char*>(call.make_room(static_cast<int64_t>(first.size())).values);
  const int64_t bytes = call.arguments.width * opferry::element_size(call.slices);
  for (const int64_t i : first)
    values = std::copy_n(static_cast<const char*>(call.arguments.input) + i * bytes, bytes, values);
  const auto deliver = [](const Tensor& result, std::vector<int64_t>& numbers) {
    if (opferry::defined(result) && !numbers.empty())
      opferry::copy_(result, opferry::from_blob(numbers.data(), opferry::sizes(result), kLong));
  };
  deliver(call.results.first, first);
  deliver(call.results.inverse, inverse);
  deliver(call.results.counts, counts);
}

}  // namespace detail

/// Along dimension 0. On a GPU it waits for the stream.
inline UniqueTensors unique_slices(const Tensor& input, const UniqueRequest& request = {}) {
  detail::UniqueCall call(input, request);
  if (opferry::is_cuda(input)) {
    detail::run_kernel("unique", input, [&](const kernels::Context& context) {
      kernels::unique(context, call.arguments,
                      [&](int64_t distinct) { return call.make_room(distinct); });
    });
  } else if (opferry::is_floating_point(input)) {
    detail::unique_on_host<double>(call);
  } else {
    detail::unique_on_host<int64_t>(call);
  }
  return call.results;
}

/// The same on a GPU with no wait, so a graph can capture it. Each result is as long as the input,
/// and a 0-d tensor says how many are distinct.
inline std::tuple<UniqueTensors, Tensor> unique_slices_padded(const Tensor& input,
                                                              const UniqueRequest& request = {}) {
  detail::UniqueCall call(input, request);
  const Tensor distinct = opferry::new_empty(input, {}, kLong);
  detail::run_kernel("unique", input, [&](const kernels::Context& context) {
    kernels::unique_padded(context, call.arguments, call.make_room(call.arguments.count),
                           opferry::data<int64_t>(distinct));
  });
  return {call.results, distinct};
}

namespace kernel_ops {

/// What PyTorch's operators need of it.
inline detail::Distinct distinct_slices(const Tensor& slices, bool inverse, bool counted) {
  const UniqueTensors found = opferry::unique_slices(slices, {false, inverse, counted});
  return {found.values, found.inverse, found.counts};
}

}  // namespace kernel_ops
}  // namespace opferry
