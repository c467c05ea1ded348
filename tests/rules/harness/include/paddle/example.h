// Makes and reads Paddle's tensors for the examples, without help from the runtime under test.
#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "../description.h"
#include "opferry/extension.h"
#include "paddle/phi/api/include/api.h"
#include "paddle/phi/core/dense_tensor.h"

namespace example {

using Tensor = paddle::Tensor;

inline const std::map<paddle::DataType, std::string> kDtypeNames = {
    {paddle::DataType::BOOL, "bool"},
    {paddle::DataType::UINT8, "uint8"},
    {paddle::DataType::INT8, "int8"},
    {paddle::DataType::INT16, "int16"},
    {paddle::DataType::INT32, "int32"},
    {paddle::DataType::INT64, "int64"},
    {paddle::DataType::UINT16, "uint16"},
    {paddle::DataType::UINT32, "uint32"},
    {paddle::DataType::UINT64, "uint64"},
    {paddle::DataType::FLOAT16, "float16"},
    {paddle::DataType::BFLOAT16, "bfloat16"},
    {paddle::DataType::FLOAT32, "float32"},
    {paddle::DataType::FLOAT64, "float64"},
    {paddle::DataType::COMPLEX64, "complex64"},
    {paddle::DataType::COMPLEX128, "complex128"},
    {paddle::DataType::FLOAT8_E4M3FN, "float8_e4m3fn"},
    {paddle::DataType::FLOAT8_E5M2, "float8_e5m2"},
    {paddle::DataType::UNDEFINED, "undefined"}};

inline std::string name_of(paddle::DataType dtype) { return kDtypeNames.at(dtype); }
inline std::string name_of(opferry::Device device) { return device.str(); }
inline std::string name_of(opferry::DeviceType type) { return opferry::Device(type).str(); }

inline Tensor make_tensor(const std::string& bytes, const std::string& dtype_name,
                          const std::vector<int64_t>& shape, const std::vector<int64_t>& strides,
                          int64_t offset) {
  paddle::DataType dtype = paddle::DataType::UNDEFINED;
  for (const auto& [candidate, name] : kDtypeNames) {
    if (name == dtype_name) dtype = candidate;
  }
  const size_t width = phi::SizeOf(dtype);
  const auto count = static_cast<int64_t>(bytes.size() / width);
  Tensor flat = paddle::experimental::empty({count}, dtype);
  if (count > 0) std::memcpy(flat.data(), bytes.data(), bytes.size());
  phi::DenseTensorMeta meta(dtype, common::make_ddim(shape), common::make_ddim(strides));
  meta.offset = offset * width;
  const auto& storage = static_cast<const phi::DenseTensor&>(*flat.impl()).Holder();
  return Tensor(std::make_shared<phi::DenseTensor>(storage, meta));
}

inline pybind11::object describe(const Tensor& tensor) {
  if (!tensor.defined()) return pybind11::none();
  const auto& dense = static_cast<const phi::DenseTensor&>(*tensor.impl());
  const auto& storage = dense.Holder();
  return description(name_of(dense.dtype()), common::vectorize(dense.dims()),
                     common::vectorize(dense.strides()),
                     static_cast<int64_t>(dense.meta().offset / phi::SizeOf(dense.dtype())),
                     storage ? storage->ptr() : nullptr, storage ? storage->size() : 0);
}

}  // namespace example

inline paddle::Tensor stable_of(const paddle::Tensor& tensor) { return tensor; }
inline paddle::Tensor aten_of(const paddle::Tensor& tensor) { return tensor; }

#include "../observe.h"
