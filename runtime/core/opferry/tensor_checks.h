// Checks on a function's tensor arguments, whose messages name the function and the argument.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ostream>

#include "opferry/array_ref.h"
#include "opferry/deprecated.h"
#include "opferry/error.h"
#include "opferry/metadata.h"

namespace opferry {

/// The name of the function whose arguments are checked.
using CheckedFrom = const char*;

struct TensorArg {
  const Tensor& tensor;
  const char* name;
  int pos;  ///< from 1; 0 for a receiver or a result

  TensorArg(const Tensor& tensor, const char* name, int pos)
      : tensor(tensor), name(name), pos(pos) {}
  TensorArg(Tensor&&, const char*, int) = delete;

  const Tensor* operator->() const { return &tensor; }
  const Tensor& operator*() const { return tensor; }

  friend std::ostream& operator<<(std::ostream& out, const TensorArg& arg) {
    if (arg.pos != 0) out << "argument #" << arg.pos << ' ';
    return out << '\'' << arg.name << '\'';
  }
};

inline void checkDefined(CheckedFrom from, const TensorArg& arg) {
  OPFERRY_CHECK(opferry::defined(*arg), from, ": ", arg, " is undefined");
}

inline void checkContiguous(CheckedFrom from, const TensorArg& arg) {
  OPFERRY_CHECK(opferry::is_contiguous(*arg), from, ": ", arg, " must be contiguous");
}

inline void checkDim(CheckedFrom from, const TensorArg& arg, int64_t dim) {
  OPFERRY_CHECK(opferry::dim(*arg) == dim, from, ": ", arg, " must have ", dim,
                " dimensions, but has ", opferry::dim(*arg));
}
inline void checkDim(CheckedFrom from, const Tensor& tensor, const char* name, int pos,
                     int64_t dim) {
  opferry::checkDim(from, {tensor, name, pos}, dim);
}

/// `end` is excluded.
inline void checkDimRange(CheckedFrom from, const TensorArg& arg, int64_t start, int64_t end) {
  const int64_t dim = opferry::dim(*arg);
  OPFERRY_CHECK(dim >= start && dim < end, from, ": ", arg, " must have ", start, " to ", end - 1,
                " dimensions, but has ", dim);
}

inline void checkSize(CheckedFrom from, const TensorArg& arg, IntArrayRef sizes) {
  OPFERRY_CHECK(opferry::sizes(*arg) == sizes, from, ": ", arg, " must have the sizes ", sizes,
                ", but has ", opferry::sizes(*arg));
}
inline void checkSize(CheckedFrom from, const TensorArg& arg, int64_t dim, int64_t size) {
  const int64_t actual = opferry::size(*arg, dim);
  OPFERRY_CHECK(actual == size, from, ": ", arg, " must have size ", size, " in dimension ", dim,
                ", but has ", actual);
}

inline void checkNumel(CheckedFrom from, const TensorArg& arg, int64_t numel) {
  OPFERRY_CHECK(opferry::numel(*arg) == numel, from, ": ", arg, " must have ", numel,
                " elements, but has ", opferry::numel(*arg));
}

inline void checkScalarTypes(CheckedFrom from, const TensorArg& arg, ArrayRef<DataType> dtypes) {
  const DataType dtype = opferry::dtype(*arg);
  OPFERRY_CHECK(std::find(dtypes.begin(), dtypes.end(), dtype) != dtypes.end(), from, ": ", arg,
                " must not be of type ", opferry::toString(dtype));
}
inline void checkScalarType(CheckedFrom from, const TensorArg& arg, DataType dtype) {
  OPFERRY_CHECK(opferry::dtype(*arg) == dtype, from, ": ", arg, " must be of type ",
                opferry::toString(dtype), ", but is ", opferry::toString(opferry::dtype(*arg)));
}

inline void checkDeviceType(CheckedFrom from, TensorList tensors, DeviceType type) {
  for (const Tensor& tensor : tensors) {
    OPFERRY_CHECK(!opferry::defined(tensor) || opferry::device(tensor).type() == type, from,
                  ": expected a ", type, " tensor, but got one on ", opferry::device(tensor));
  }
}

namespace detail {

template <typename Property>
void check_same(CheckedFrom from, const TensorArg& a, const TensorArg& b, const char* what,
                const Property& of_a, const Property& of_b) {
  OPFERRY_CHECK(of_a == of_b, from, ": ", a, " and ", b, " must have the same ", what,
                ", but have ", of_a, " and ", of_b);
}

/// Checks each defined tensor against the first.
inline void check_all_same(CheckedFrom from, ArrayRef<TensorArg> args,
                           void (*check)(CheckedFrom, const TensorArg&, const TensorArg&)) {
  const TensorArg* first = nullptr;
  for (const TensorArg& arg : args) {
    if (!opferry::defined(*arg)) continue;
    if (first == nullptr) {
      first = &arg;
    } else {
      check(from, *first, arg);
    }
  }
}

}  // namespace detail

inline void checkSameDim(CheckedFrom from, const TensorArg& a, const TensorArg& b) {
  detail::check_same(from, a, b, "number of dimensions", opferry::dim(*a), opferry::dim(*b));
}
inline void checkSameSize(CheckedFrom from, const TensorArg& a, const TensorArg& b) {
  detail::check_same(from, a, b, "sizes", opferry::sizes(*a), opferry::sizes(*b));
}
inline void checkSameNumel(CheckedFrom from, const TensorArg& a, const TensorArg& b) {
  detail::check_same(from, a, b, "number of elements", opferry::numel(*a), opferry::numel(*b));
}
inline void checkSameType(CheckedFrom from, const TensorArg& a, const TensorArg& b) {
  if (opferry::type(*a) == opferry::type(*b)) return;
  detail::check_same(from, a, b, "type", opferry::toString(*a), opferry::toString(*b));
}
inline void checkSameGPU(CheckedFrom from, const TensorArg& a, const TensorArg& b) {
  for (const TensorArg& arg : {a, b}) {
    OPFERRY_CHECK(!opferry::is_cpu(*arg), from, ": ", arg, " must be on a GPU, but is on the CPU");
  }
  detail::check_same(from, a, b, "device", opferry::device(*a), opferry::device(*b));
}

inline void checkAllDefined(CheckedFrom from, ArrayRef<TensorArg> args) {
  for (const TensorArg& arg : args) opferry::checkDefined(from, arg);
}
inline void checkAllContiguous(CheckedFrom from, ArrayRef<TensorArg> args) {
  for (const TensorArg& arg : args) opferry::checkContiguous(from, arg);
}
inline void checkAllSameSize(CheckedFrom from, ArrayRef<TensorArg> args) {
  detail::check_all_same(from, args, checkSameSize);
}
inline void checkAllSameNumel(CheckedFrom from, ArrayRef<TensorArg> args) {
  detail::check_all_same(from, args, checkSameNumel);
}
inline void checkAllSameType(CheckedFrom from, ArrayRef<TensorArg> args) {
  detail::check_all_same(from, args, checkSameType);
}
inline void checkAllSameGPU(CheckedFrom from, ArrayRef<TensorArg> args) {
  detail::check_all_same(from, args, checkSameGPU);
}

}  // namespace opferry
