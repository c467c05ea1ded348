// The tensor runtime together with pybind11: what an extension module's source includes.
#pragma once

#include <Python.h>

// pybind11 needs Python's whole API. The runtime's Python.h says how a project gets it.
#ifndef PyTuple_GET_ITEM
#error "Put opferry_runtime ahead of Python's headers on the include path, or drop Py_LIMITED_API"
#endif
#pragma push_macro("Py_LIMITED_API")
#undef Py_LIMITED_API
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#pragma pop_macro("Py_LIMITED_API")

// Code written for torch/extension.h gets these without asking, beside those of tensor.h.
#include <forward_list>
#include <list>
#include <queue>
#include <stack>
#include <thread>

#include "opferry/print.h"
#include "opferry/tensor.h"

// Paddle's caster for its Tensor, and `namespace py`. In a device build this header would also
// bring in Paddle's imitation of ATen; what else it includes has been seen by now.
#pragma push_macro("PADDLE_WITH_CUDA")
#undef PADDLE_WITH_CUDA
#include "paddle/utils/pybind.h"
#pragma pop_macro("PADDLE_WITH_CUDA")

// Hidden, as pybind11 is: each module must run its own copy.
namespace opferry::detail {

OPFERRY_HIDDEN inline void translate_exception(std::exception_ptr exception) {
  try {
    std::rethrow_exception(std::move(exception));
  } catch (const IndexError& error) {
    PyErr_SetString(PyExc_IndexError, error.what());
  } catch (const ValueError& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const TypeError& error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  } catch (const NotImplementedError& error) {
    PyErr_SetString(PyExc_NotImplementedError, error.what());
  } catch (const Error& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

/// Returns false with a Python error set.
OPFERRY_HIDDEN inline bool prepare_module() {
  // Paddle's devices and its Python tensor type do not exist before it is imported.
  if (!py::reinterpret_steal<py::object>(PyImport_ImportModule("paddle"))) return false;
  py::detail::get_internals();
  py::register_local_exception_translator(translate_exception);
  return true;
}

}  // namespace opferry::detail

// The one step of PYBIND11_MODULE that comes before the user's code and can be replaced.
#undef PYBIND11_ENSURE_INTERNALS_READY
#define PYBIND11_ENSURE_INTERNALS_READY \
  if (!::opferry::detail::prepare_module()) return nullptr;

// Declared here, so that py::class_ sees the same holder in every file.
namespace opferry {
template <typename T>
class intrusive_ptr;
}  // namespace opferry
PYBIND11_DECLARE_HOLDER_TYPE(T, opferry::intrusive_ptr<T>, true)

// Dtypes and places go through Python attributes, since pybind11 shares C++ types only among
// modules that were built with the same compiler and the same version of it.
namespace pybind11::detail {

template <>
struct type_caster<opferry::DataType> {
  PYBIND11_TYPE_CASTER(opferry::DataType, const_name("paddle.dtype"));

  bool load(handle source, bool) {
    if (!isinstance(source, python_type())) return false;
    value = static_cast<opferry::DataType>(source.attr("value").cast<int>());
    return true;
  }
  static handle cast(opferry::DataType source, return_value_policy, handle) {
    return python_type()(static_cast<int>(source)).release();
  }

 private:
  static object python_type() { return module_::import("paddle.base.core").attr("DataType"); }
};

/// Takes a `paddle.device`, a place, or a string such as "gpu:0"; gives a `paddle.device`.
template <>
struct type_caster<opferry::Device> {
  static constexpr auto name = const_name("paddle.device");
  template <typename T>
  using cast_op_type = movable_cast_op_type<T>;
  operator opferry::Device*() { return &value_; }
  operator opferry::Device&() { return value_; }
  operator opferry::Device&&() && { return static_cast<opferry::Device&&>(value_); }

  bool load(handle source, bool) {
    if (isinstance<str>(source)) {
      auto text = source.cast<std::string>();
      value_ = opferry::Device(text.rfind("gpu", 0) == 0 ? text.replace(0, 3, "cuda") : text);
      return true;
    }
    if (!isinstance(source, module_::import("paddle.base.core").attr("Place"))) return false;
    const auto is = [&](const char* question) { return source.attr(question)().cast<bool>(); };
    if (!is("is_gpu_place")) return is("is_cpu_place") || is("is_cuda_pinned_place");
    value_ = opferry::Device(opferry::kCUDA, source.attr("gpu_device_id")().cast<int>());
    return true;
  }
  static handle cast(opferry::Device source, return_value_policy, handle) {
    // Paddle has no device without an index, and would read "cuda" as the first GPU.
    if (!source.has_index()) source = opferry::detail::resolve(source);
    return module_::import("paddle.device").attr("Device")(source.str()).release();
  }

 private:
  opferry::Device value_ = opferry::kCPU;
};

template <>
struct type_caster<opferry::IntArrayRef> {
  PYBIND11_TYPE_CASTER(opferry::IntArrayRef, const_name("tuple[int, ...]"));

  bool load(handle source, bool convert) {
    if (!isinstance<tuple>(source) && !isinstance<list>(source)) return false;
    if (!elements_.load(source, convert)) return false;
    value = cast_op<const std::vector<int64_t>&>(elements_);
    return true;
  }
  static handle cast(opferry::IntArrayRef source, return_value_policy, handle) {
    return tuple(pybind11::cast(source.vec())).release();
  }

 private:
  make_caster<std::vector<int64_t>> elements_;
};

template <>
struct type_caster<opferry::Scalar> {
  PYBIND11_TYPE_CASTER(opferry::Scalar, const_name("Number"));

  bool load(handle source, bool) {
    if (isinstance<bool_>(source)) {
      value = source.cast<bool>();
    } else if (is_number(source, "Integral")) {
      return load_as<int64_t>(source) || load_as<uint64_t>(source);
    } else if (is_number(source, "Real")) {
      return load_as<double>(source);
    } else if (is_number(source, "Complex")) {
      value = opferry::complex<double>(source.attr("real").cast<double>(),
                                       source.attr("imag").cast<double>());
    } else {
      return false;
    }
    return true;
  }
  static handle cast(const opferry::Scalar& source, return_value_policy, handle) {
    if (source.isBoolean()) return bool_(source.toBool()).release();
    if (source.isFloatingPoint()) return float_(source.toDouble()).release();
    if (source.type() == opferry::kUInt64) return int_(source.toUInt64()).release();
    if (source.isIntegral()) return int_(source.toLong()).release();
    return PyComplex_FromDoubles(source.toComplexDouble().real(), source.toComplexDouble().imag());
  }

 private:
  // By the abstract classes, which NumPy's scalars belong to as well.
  static bool is_number(handle source, const char* kind) {
    return isinstance(source, module_::import("numbers").attr(kind));
  }

  template <typename T>
  bool load_as(handle source) {
    make_caster<T> number;
    if (!number.load(source, true)) return false;
    value = cast_op<T>(number);
    return true;
  }
};

}  // namespace pybind11::detail

// It needs the casters above.
#include "opferry/twins/module.h"
