// New tensors with given values. With no options they are on the CPU, as PyTorch's are.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <type_traits>
#include <vector>

#include "opferry/copies.h"
#include "opferry/empty.h"
#include "opferry/scalar.h"
#include "opferry/write.h"

namespace opferry {
namespace detail {

/// A new tensor has no gaps, so on the host it is cleared in one go.
inline Tensor zeroed(Tensor fresh) {
  if (!opferry::is_cpu(fresh)) return opferry::zero_(fresh);
  if (void* data = opferry::data(fresh)) std::memset(data, 0, opferry::nbytes(fresh));
  return fresh;
}

/// The dtype that values of `type` get when none is asked for.
inline DataType default_dtype_for(DataType type) {
  if (type == kDouble) return kFloat;
  return type == kInt ? kLong : type;
}

/// Lets `write` set the elements of a contiguous CPU tensor, then brings it to `options`.
template <typename Writer>
Tensor made_on_host(IntArrayRef sizes, DataType staging, const TensorOptions& options,
                    const Writer& write) {
  Tensor host = opferry::empty(sizes, staging);
  write(opferry::data(host));
  if (staging == options.dtype() && options.device().is_cpu() && !options.pinned_memory()) {
    return host;
  }
  return opferry::copy_(opferry::empty(sizes, options), host);
}

template <typename T>
Tensor sequence(int64_t count, T start, T step, const TensorOptions& options) {
  return detail::made_on_host({count}, CppTypeToScalarType<T>::value, options, [&](void* data) {
    for (int64_t i = 0; i < count; ++i) static_cast<T*>(data)[i] = start + step * static_cast<T>(i);
  });
}

}  // namespace detail

inline Tensor zeros(IntArrayRef sizes, TensorOptions options = {}) {
  return detail::zeroed(opferry::empty(sizes, options));
}
inline Tensor ones(IntArrayRef sizes, TensorOptions options = {}) {
  return opferry::fill_(opferry::empty(sizes, options), 1);
}
/// With no dtype, the value's kind decides: bool, int64, float32 or complex64.
inline Tensor full(IntArrayRef sizes, const Scalar& value, TensorOptions options = {}) {
  const DataType kind = value.isComplex() ? kComplexFloat : detail::default_dtype_for(value.type());
  return opferry::fill_(opferry::empty(sizes, TensorOptions(kind).merge_in(options)), value);
}
inline Tensor scalar_tensor(const Scalar& value, TensorOptions options = {}) {
  return opferry::fill_(opferry::empty({}, options), value);
}

inline Tensor zeros_like(const Tensor& self, TensorOptions options = {},
                         std::optional<MemoryFormat> format = std::nullopt) {
  return detail::zeroed(opferry::empty_like(self, options, format));
}
inline Tensor full_like(const Tensor& self, const Scalar& value, TensorOptions options = {},
                        std::optional<MemoryFormat> format = std::nullopt) {
  return opferry::fill_(opferry::empty_like(self, options, format), value);
}
inline Tensor ones_like(const Tensor& self, TensorOptions options = {},
                        std::optional<MemoryFormat> format = std::nullopt) {
  return opferry::full_like(self, 1, options, format);
}

inline Tensor new_zeros(const Tensor& self, IntArrayRef sizes, TensorOptions options = {}) {
  return detail::zeroed(opferry::new_empty(self, sizes, options));
}
inline Tensor new_full(const Tensor& self, IntArrayRef sizes, const Scalar& value,
                       TensorOptions options = {}) {
  return opferry::fill_(opferry::new_empty(self, sizes, options), value);
}
inline Tensor new_ones(const Tensor& self, IntArrayRef sizes, TensorOptions options = {}) {
  return opferry::new_full(self, sizes, 1, options);
}

inline Tensor eye(int64_t rows, int64_t columns, TensorOptions options = {}) {
  Tensor result = opferry::zeros({rows, columns}, options);
  opferry::fill_(opferry::as_strided(result, {std::min(rows, columns)}, {columns + 1}), 1);
  return result;
}
inline Tensor eye(int64_t size, TensorOptions options = {}) {
  return opferry::eye(size, size, options);
}

/// With no dtype, int64 if all three are integers and float32 otherwise.
inline Tensor arange(const Scalar& start, const Scalar& end, const Scalar& step,
                     TensorOptions options = {}) {
  const bool integers = start.isIntegral(true) && end.isIntegral(true) && step.isIntegral(true);
  options = TensorOptions(integers ? kLong : kFloat).merge_in(options);
  const DataType dtype = options.dtype();
  OPFERRY_CHECK_NOT_IMPLEMENTED(opferry::isIntegralType(dtype) || opferry::isFloatingType(dtype),
                                "arange() is not implemented for ", opferry::toString(dtype));
  const double steps = std::ceil((end.toDouble() - start.toDouble()) / step.toDouble());
  OPFERRY_CHECK(steps >= 0 && steps < 0x1p63 && (steps > 0 || start.toDouble() == end.toDouble()),
                "arange() cannot go from ", start, " to ", end, " in steps of ", step);
  auto count = static_cast<int64_t>(steps);
  if (opferry::isFloatingType(dtype)) {
    return detail::sequence(count, start.toDouble(), step.toDouble(), options);
  }
  const int64_t stride = step.toLong();
  if (dtype == kLong) {  // Counted in integers, since a double is not exact past 2^53.
    OPFERRY_CHECK_VALUE(stride != 0, "arange(): the step ", step, " is 0 as an integer");
    const __int128_t distance = static_cast<__int128_t>(end.toLong()) - start.toLong();
    count = static_cast<int64_t>((distance + stride - (stride > 0 ? 1 : -1)) / stride);
  }
  return detail::sequence(count, start.toLong(), stride, options);
}
inline Tensor arange(const Scalar& start, const Scalar& end, TensorOptions options = {}) {
  return opferry::arange(start, end, 1, options);
}
inline Tensor arange(const Scalar& end, TensorOptions options = {}) {
  return opferry::arange(0, end, 1, options);
}

/// The argument of `tensor`: a number, an array of numbers, or braced lists nested evenly.
class TensorData {
 public:
  TensorData() : sizes_{0} {}
  template <typename T, DataType kType = CppTypeToScalarType<T>::value>
  TensorData(T value) : values_{Scalar(value)}, type_(kType) {}
  template <typename T>
  TensorData(ArrayRef<T> values)
      : sizes_{static_cast<int64_t>(values.size())},
        values_(values.begin(), values.end()),
        type_(CppTypeToScalarType<T>::value) {}
  template <typename T>
  TensorData(const std::vector<T>& values) : TensorData(ArrayRef<T>(values)) {}

  TensorData(std::initializer_list<TensorData> rows) : sizes_{static_cast<int64_t>(rows.size())} {
    if (rows.size() == 0) return;
    const TensorData& first = *rows.begin();
    sizes_.insert(sizes_.end(), first.sizes_.begin(), first.sizes_.end());
    type_ = first.type_;
    for (const TensorData& row : rows) {
      OPFERRY_CHECK(row.sizes_ == first.sizes_ && row.type_ == first.type_,
                    "The entries of a tensor's list must all have one size and one type");
      values_.insert(values_.end(), row.values_.begin(), row.values_.end());
    }
  }

  DataType type() const { return type_; }

  Tensor to_tensor(const TensorOptions& options) const {
    const size_t width = opferry::elementSize(type_);
    return detail::made_on_host(sizes_, type_, options, [&](void* data) {
      for (size_t i = 0; i < values_.size(); ++i) {
        std::memcpy(static_cast<char*>(data) + i * width, detail::encode(values_[i], type_).data(),
                    width);
      }
    });
  }

 private:
  detail::Dims sizes_;
  std::vector<Scalar> values_;
  DataType type_ = kFloat;
};

/// `torch::tensor`. With no dtype, int gives int64 and double gives float32.
inline Tensor tensor(const TensorData& data, const TensorOptions& options = {}) {
  return data.to_tensor(TensorOptions(detail::default_dtype_for(data.type())).merge_in(options));
}

/// `at::tensor`. Always has one dimension; with no options, the values keep their type.
inline Tensor tensor_1d(const TensorData& data, const TensorOptions& options) {
  return opferry::flatten(data.to_tensor(options));
}
inline Tensor tensor_1d(const TensorData& data) { return opferry::tensor_1d(data, data.type()); }

}  // namespace opferry
