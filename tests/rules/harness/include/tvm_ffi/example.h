// Makes and reads TVM FFI's tensors for the examples. Only the runtime's own have a storage and an
// offset, so its lowest layer makes them.
#pragma once

#include <cstring>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "../description.h"
#include "opferry/extension.h"

namespace example {

using Tensor = tvm::ffi::Tensor;

inline const std::map<opferry::DataType, std::string> kDtypeNames = {
    {opferry::kBool, "bool"},
    {opferry::kByte, "uint8"},
    {opferry::kChar, "int8"},
    {opferry::kShort, "int16"},
    {opferry::kInt, "int32"},
    {opferry::kLong, "int64"},
    {opferry::kUInt16, "uint16"},
    {opferry::kUInt32, "uint32"},
    {opferry::kUInt64, "uint64"},
    {opferry::kHalf, "float16"},
    {opferry::kBFloat16, "bfloat16"},
    {opferry::kFloat, "float32"},
    {opferry::kDouble, "float64"},
    {opferry::kComplexFloat, "complex64"},
    {opferry::kComplexDouble, "complex128"},
    {opferry::kFloat8_e4m3fn, "float8_e4m3fn"},
    {opferry::kFloat8_e5m2, "float8_e5m2"},
    {opferry::kUndefined, "undefined"}};

inline std::string name_of(opferry::DataType dtype) { return kDtypeNames.at(dtype); }
inline std::string name_of(opferry::Device device) { return device.str(); }
inline std::string name_of(opferry::DeviceType type) { return opferry::Device(type).str(); }

inline Tensor make_tensor(const std::string& bytes, const std::string& dtype_name,
                          const std::vector<int64_t>& shape, const std::vector<int64_t>& strides,
                          int64_t offset) {
  opferry::DataType dtype = opferry::kUndefined;
  for (const auto& [candidate, name] : kDtypeNames) {
    if (name == dtype_name) dtype = candidate;
  }
  const DLDataType type = opferry::detail::to_dlpack(dtype);
  auto memory = opferry::detail::allocate_on_host(static_cast<int64_t>(bytes.size()));
  std::memcpy(memory->address, bytes.data(), bytes.size());
  return opferry::detail::make_tensor(std::move(memory), {kDLCPU, 0}, type, shape, strides,
                                      offset * type.bits / 8);
}

/// The offset is what a reader of the DLTensor sees, and not what the runtime has noted.
inline pybind11::object describe(const Tensor& tensor) {
  if (!tensor.defined()) return pybind11::none();
  const opferry::target::Storage storage = opferry::target::storage(tensor);
  const int64_t offset = storage.data == nullptr
                             ? storage.offset
                             : static_cast<char*>(tensor.data_ptr()) - storage.data;
  return description(name_of(opferry::dtype(tensor)), tensor.shape(), tensor.strides(),
                     offset * 8 / tensor.dtype().bits, storage.data, storage.bytes);
}

inline const bool kTranslatesExceptions = [] {
  pybind11::register_local_exception_translator([](std::exception_ptr exception) {
    try {
      std::rethrow_exception(std::move(exception));
    } catch (...) {
      const opferry::detail::Failure failure = opferry::detail::current_failure();
      PyErr_SetString(pybind11::module_::import("builtins").attr(failure.kind.c_str()).ptr(),
                      failure.message.c_str());
    }
  });
  return true;
}();

}  // namespace example

inline example::Tensor stable_of(const example::Tensor& tensor) { return tensor; }
inline example::Tensor aten_of(const example::Tensor& tensor) { return tensor; }

#include "../observe.h"
