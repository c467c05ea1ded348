// Makes and reads PyTorch's tensors for the examples.
#pragma once

#include <torch/csrc/stable/device.h>
#include <torch/csrc/stable/tensor.h>
#include <torch/extension.h>

#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "../description.h"

namespace example {

using Tensor = at::Tensor;

inline const std::map<at::ScalarType, std::string> kDtypeNames = {
    {at::kBool, "bool"},
    {at::kByte, "uint8"},
    {at::kChar, "int8"},
    {at::kShort, "int16"},
    {at::kInt, "int32"},
    {at::kLong, "int64"},
    {at::kUInt16, "uint16"},
    {at::kUInt32, "uint32"},
    {at::kUInt64, "uint64"},
    {at::kHalf, "float16"},
    {at::kBFloat16, "bfloat16"},
    {at::kFloat, "float32"},
    {at::kDouble, "float64"},
    {at::kComplexFloat, "complex64"},
    {at::kComplexDouble, "complex128"},
    {at::kFloat8_e4m3fn, "float8_e4m3fn"},
    {at::kFloat8_e5m2, "float8_e5m2"},
    {at::ScalarType::Undefined, "undefined"}};

inline std::string name_of(at::ScalarType dtype) { return kDtypeNames.at(dtype); }
inline std::string name_of(caffe2::TypeMeta dtype) { return name_of(dtype.toScalarType()); }
inline std::string name_of(at::Device device) { return device.str(); }
inline std::string name_of(at::DeviceType type) { return at::Device(type).str(); }

inline Tensor make_tensor(const std::string& bytes, const std::string& dtype_name,
                          const std::vector<int64_t>& shape, const std::vector<int64_t>& strides,
                          int64_t offset) {
  at::ScalarType dtype = at::ScalarType::Undefined;
  for (const auto& [candidate, name] : kDtypeNames) {
    if (name == dtype_name) dtype = candidate;
  }
  const auto count = static_cast<int64_t>(bytes.size() / c10::elementSize(dtype));
  const Tensor flat = at::empty({count}, dtype);
  if (count > 0) std::memcpy(flat.data_ptr(), bytes.data(), bytes.size());
  return at::empty({0}, dtype).set_(flat.storage(), offset, shape, strides);
}

inline pybind11::object describe(const Tensor& tensor) {
  if (!tensor.defined()) return pybind11::none();
  return description(name_of(tensor.scalar_type()), tensor.sizes(), tensor.strides(),
                     tensor.storage_offset(), tensor.storage().data(), tensor.storage().nbytes());
}

}  // namespace example

// A stable tensor's handle is a pointer to an at::Tensor.
inline torch::stable::Tensor stable_of(const at::Tensor& tensor) {
  return torch::stable::Tensor(reinterpret_cast<AtenTensorHandle>(new at::Tensor(tensor)));
}
inline at::Tensor aten_of(const torch::stable::Tensor& tensor) {
  return *reinterpret_cast<at::Tensor*>(tensor.get());
}

#include "../observe.h"
