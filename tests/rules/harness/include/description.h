// The one form in which both frameworks describe a tensor to Python.
#pragma once

#include <pybind11/pybind11.h>

#include <cstdint>
#include <string>

namespace example {

template <class Integers>
pybind11::tuple to_tuple(const Integers& values) {
  pybind11::list items;
  for (const int64_t value : values) items.append(value);
  return items;
}

template <class Integers>
pybind11::object description(const std::string& dtype, const Integers& shape,
                             const Integers& strides, int64_t offset, const void* storage,
                             size_t storage_bytes) {
  pybind11::dict fields;
  fields["dtype"] = dtype;
  fields["shape"] = to_tuple(shape);
  fields["strides"] = to_tuple(strides);
  fields["offset"] = offset;
  fields["address"] = reinterpret_cast<uintptr_t>(storage);
  fields["storage"] =
      pybind11::bytes(static_cast<const char*>(storage), storage != nullptr ? storage_bytes : 0);
  return std::move(fields);
}

}  // namespace example
