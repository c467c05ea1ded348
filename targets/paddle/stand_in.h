// Paddle as a port is parsed: its tensor is one of PyTorch's too, and its dtype is PyTorch's, so
// that calls which a merge has brought in resolve. What is declared here stays Paddle's own.
#pragma once

#include <ATen/ATen.h>

#include <type_traits>
#include <vector>

// An enumeration cannot gain names, so these are turned into PyTorch's.
#define BOOL Bool
#define UINT8 Byte
#define INT8 Char
#define INT16 Short
#define INT32 Int
#define INT64 Long
#define UINT16 UInt16
#define UINT32 UInt32
#define UINT64 UInt64
#define FLOAT16 Half
#define BFLOAT16 BFloat16
#define FLOAT32 Float
#define FLOAT64 Double
#define COMPLEX64 ComplexFloat
#define COMPLEX128 ComplexDouble
#define FLOAT8_E4M3FN Float8_e4m3fn
#define FLOAT8_E5M2 Float8_e5m2
#define UNDEFINED Undefined

namespace pybind11 {}
namespace py = pybind11;

namespace phi {

using DataType = c10::ScalarType;

struct Place {
  bool operator==(const Place&) const;
};
struct CPUPlace : Place {};
struct GPUPlace : Place {
  explicit GPUPlace(int = 0);
};

struct DDim {
  int64_t operator[](int) const;
  int size() const;
};

}  // namespace phi

namespace paddle {

using phi::CPUPlace;
using phi::DataType;
using phi::GPUPlace;
using phi::Place;

class Tensor : public at::Tensor {
  using Base = at::Tensor;
  using Shape = std::vector<int64_t>;

 public:
  Tensor();
  Tensor(const Base&);

  // Only Paddle has these, or they mean the same in both.
  using Base::size;
  int64_t size() const;
  int64_t numel() const;
  Shape shape() const;
  phi::DDim dims() const;
  DataType dtype() const;
  DataType type() const;
  Place place() const;
  bool defined() const;
  bool initialized() const;
  bool is_cpu() const;
  bool is_gpu() const;
  bool is_sparse_coo_tensor() const;
  template <class T>
  T* data() const;
  void* data() const;
  Tensor cast(DataType) const;
  Tensor copy_to(const Place&, bool) const;
  using Base::copy_;
  void copy_(const Base&, const Place&, bool);

#ifndef OPFERRY_READ_AS_PYTORCH
  // Both have these, with other meanings. rules/ported.yaml warns of them.
  using Base::slice;
  Tensor slice(int64_t, int64_t) const;
  using Base::sum;
  Tensor sum() const;
  Tensor sum(int) const;
  template <std::size_t Count>
  Tensor sum(const int (&)[Count]) const;
  Tensor max(int) const;
  Tensor max() const;
  Tensor equal(const Tensor&) const;
  Tensor operator-() const;

  template <class T>
  static constexpr bool kIsOperand = std::is_same_v<T, Tensor> || std::is_arithmetic_v<T>;
#define OPFERRY_OPERATOR(symbol) \
  template <class T>             \
    requires kIsOperand<T>       \
  Tensor operator symbol(const T&) const;
  OPFERRY_OPERATOR(+)
  OPFERRY_OPERATOR(-)
  OPFERRY_OPERATOR(*)
  OPFERRY_OPERATOR(/)
#undef OPFERRY_OPERATOR
  Tensor operator==(const Tensor&) const;
  Tensor operator!=(const Tensor&) const;
  Tensor operator<(const Tensor&) const;
  Tensor operator<=(const Tensor&) const;
  Tensor operator>(const Tensor&) const;
  Tensor operator>=(const Tensor&) const;
#endif
};

struct TensorAllocator : std::allocator<Tensor> {
  template <class>
  struct rebind {
    using other = TensorAllocator;
  };
};

Tensor empty(const std::vector<int64_t>&, DataType = {}, const Place& = {});
Tensor zeros(const std::vector<int64_t>&, DataType = {}, const Place& = {});
Tensor full(const std::vector<int64_t>&, double, DataType = {}, const Place& = {});
Tensor empty_like(const Tensor&, DataType = {}, const Place& = {});

}  // namespace paddle

// A vector of them passes for one of PyTorch's as well.
template <>
struct std::vector<paddle::Tensor> : std::vector<paddle::Tensor, paddle::TensorAllocator> {
  using vector<paddle::Tensor, paddle::TensorAllocator>::vector;
  template <std::same_as<std::vector<at::Tensor>> Other>
  vector(const Other&);
  operator std::vector<at::Tensor>() const;
  operator at::TensorList() const;
};
