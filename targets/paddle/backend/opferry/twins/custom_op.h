// The custom operators through which Paddle's graphs call converted functions.
//
// Paddle fixes an operator's number of results when it is registered, and takes a list of inputs.
// So there is one operator for each number of results, and an attribute names the function. All
// libraries share these operators: each puts its kernel in front of that of the one before it.
#pragma once

#include <pybind11/pybind11.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "opferry/twins/call.h"
#include "opferry/twins/lazy_modules.h"
#include "paddle/phi/api/ext/op_meta_info.h"
#include "paddle/phi/api/include/context_pool.h"
#include "paddle/phi/backends/cpu/cpu_context.h"

// Only a Paddle that has oneDNN has this kernel, and only that one makes tensors which need it.
namespace phi {
template <typename Context>
[[gnu::weak]] void OneDNN2PaddleLayout(const Context& context, const DenseTensor& x, int layout,
                                       DenseTensor* out);
}  // namespace phi

namespace opferry::detail {

/// Takes what a function of Python's API has returned. That API compiles faster than pybind11's.
OPFERRY_HIDDEN OPFERRY_COLD OPFERRY_NOINLINE inline pybind11::object own(PyObject* result) {
  if (result == nullptr) throw pybind11::error_already_set();
  return pybind11::reinterpret_steal<pybind11::object>(result);
}

/// Each library has its own. It is a template, so that a file which adds nothing compiles nothing.
template <typename Call = TwinCall>
class OPFERRY_HIDDEN Twins {
 public:
  /// Returns false to leave the call to a library that has a kernel for its device.
  using Run = bool (*)(void* function, Call& call);

  OPFERRY_COLD static void add(const std::string& name, Run run, void* function) {
    join();
    // Never freed, since a function may belong to a Python that has ended.
    latest_ = new Twin{name, run, function, latest_};
  }

  /// Puts this library's kernel in front.
  OPFERRY_COLD static void join() {
    if (std::exchange(has_joined_, true)) return;
    for (int count = 1; count <= kMostResults; ++count) {
      if (infos(count).empty()) {
        describe(count);
      } else {
        earlier_ = front();
      }
    }
    for (int count = 1; count <= kMostResults; ++count) infos(count).front().SetKernelFn(forward);
  }

 private:
  using Context = paddle::CustomOpKernelContext;
  using Shapes = std::vector<std::vector<int64_t>>;
  using Dtypes = std::vector<DataType>;
  using Attributes = std::vector<paddle::any>;
  using Tensors = std::vector<Tensor>;

  struct Twin {
    std::string name;
    Run run;
    void* function;
    const Twin* next;
  };

  static constexpr int kMostResults = 16;
  static constexpr size_t kFunction = 0, kArguments = 1, kResults = 2;

  OPFERRY_COLD OPFERRY_NOINLINE static std::string numbered(const char* stem, int number) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%s%d", stem, number);
    return text.data();
  }

  static std::string operator_name(int count) { return numbered("opferry_v1_call_", count); }

  OPFERRY_COLD OPFERRY_NOINLINE static std::vector<paddle::OpMetaInfo>& infos(int count) {
    return paddle::OpMetaInfoMap::Instance()[operator_name(count)];
  }

  /// The kernel of the library that was loaded last.
  static paddle::KernelFunc front() {
    return paddle::OpMetaInfoHelper::GetKernelFn(infos(1).front());
  }

  OPFERRY_COLD static void describe(int count) {
    using Names = std::vector<std::string>;
    Names inputs(1);
    Names input_gradients(1);
    Names outputs(count);
    Names saved(1 + (2 * count));
    Names attributes(4);
    saved[0] = inputs[0] = paddle::Vec("X");
    input_gradients[0] = paddle::Grad(inputs[0]);
    for (int i = 0; i < count; ++i) {
      saved[1 + (2 * i)] = outputs[i] = numbered("Out", i);
      saved[2 + (2 * i)] = paddle::Grad(outputs[i]);
    }
    attributes[kFunction] = "function: std::string";
    attributes[kArguments] = "arguments: std::string";
    attributes[kResults] = "results: std::string";
    attributes.back() = "serial: int64_t";
    paddle::OpMetaInfoBuilder(operator_name(count), 0)
        .Inputs(std::move(inputs))
        .Outputs(std::move(outputs))
        .Attrs(Names(attributes))
        .SetInferShapeFn([](const auto&, const auto&, const Attributes& given) {
          return Declared(given).shapes;
        })
        .SetInferDtypeFn([](const auto&, const auto&, const Attributes& given) {
          return Declared(given).dtypes;
        });
    // Paddle gives each gradient the shape of its input.
    paddle::OpMetaInfoBuilder(operator_name(count), 1)
        .Inputs(std::move(saved))
        .Outputs(std::move(input_gradients))
        .Attrs(std::move(attributes))
        .SetKernelFn(backward);
  }

  OPFERRY_COLD OPFERRY_NOINLINE static const std::string& text(const Attributes& attributes,
                                                               size_t index) {
    return paddle::any_cast<const std::string&>(attributes.at(index));
  }

  /// The attribute has a dtype, a rank and the sizes for each result.
  struct Declared {
    OPFERRY_COLD OPFERRY_NOINLINE explicit Declared(const Attributes& attributes) {
      for (TwinText numbers(text(attributes, kResults)); numbers.peek() != 0;) {
        dtypes.push_back(static_cast<DataType>(numbers.number()));
        for (int64_t& size : shapes.emplace_back(numbers.number())) size = numbers.number();
      }
    }

    Dtypes dtypes;
    Shapes shapes;
  };

  static void pack(phi::DenseTensor& tensor) {
    tensor.set_strides(phi::DenseTensorMeta::calc_strides(tensor.dims()));
  }

  /// The kernels of a graph take every tensor as contiguous, whatever strides it has kept.
  OPFERRY_COLD static Tensors inputs_of(Context& context, size_t first, size_t end) {
    Tensors inputs = context.InputsBetween(first, end);
    for (Tensor& input : inputs) {
      const phi::DenseTensor& given = detail::dense(input);
      const auto copy = std::make_shared<phi::DenseTensor>(given);
      if (given.layout() == phi::DataLayout::ONEDNN) {
        *copy = phi::DenseTensor();
        const auto* cpu = paddle::experimental::DeviceContextPool::Instance().Get(phi::CPUPlace());
        phi::OneDNN2PaddleLayout(static_cast<const phi::CPUContext&>(*cpu), given,
                                 static_cast<int>(phi::DataLayout::ANY), copy.get());
      }
      pack(*copy);
      input.set_impl(copy);
    }
    return inputs;
  }

  /// Later operators may write to a result, so nothing else may see its memory.
  OPFERRY_COLD static void deliver(Context& context, size_t index, const Tensor& result) {
    const bool is_own = detail::impl(result).use_count() == 1 &&
                        target::allocation(result).use_count() == 1 &&
                        target::storage(result).offset == 0 && opferry::is_contiguous(result);
    phi::DenseTensor& output = detail::dense(*context.MutableOutputAt(index));
    output = detail::dense(is_own ? result : opferry::clone(result, MemoryFormat::Contiguous));
    pack(output);
  }

  /// The rest of the graph was built on what was declared.
  OPFERRY_COLD static void check(const Tensors& results, const Attributes& attributes) {
    const auto [dtypes, shapes] = Declared(attributes);
    OPFERRY_CHECK(results.size() == shapes.size(), "It gave ", results.size(),
                  " tensors, but was exported with ", shapes.size());
    for (size_t i = 0; i < results.size(); ++i) {
      const IntArrayRef sizes = target::sizes(results[i]);
      bool fits = results[i].dtype() == dtypes[i] && sizes.size() == shapes[i].size();
      for (size_t axis = 0; fits && axis < sizes.size(); ++axis)
        fits = shapes[i][axis] < 0 || shapes[i][axis] == sizes[axis];
      OPFERRY_CHECK(fits, "Its result ", i, " is ", opferry::toString(results[i].dtype()), sizes,
                    ", but was exported as ", opferry::toString(dtypes[i]), IntArrayRef(shapes[i]));
    }
  }

  OPFERRY_COLD static bool run_here(Context& context, const std::string& name) {
    const Twin* twin = latest_;
    while (twin != nullptr && twin->name != name) twin = twin->next;
    if (twin == nullptr) return false;
    const Tensors inputs = inputs_of(context, 0, context.InputRangeAt(0).second);
    Call call(text(context.Attrs(), kArguments), inputs);
    if (!twin->run(twin->function, call)) return false;
    const Tensors results = std::move(call).finish();
    check(results, context.Attrs());
    for (size_t i = 0; i < results.size(); ++i) deliver(context, i, results[i]);
    return true;
  }

  /// Paddle's executor keeps the message of no other kind of exception.
  [[noreturn]] OPFERRY_COLD OPFERRY_NOINLINE static void fail(const char* before,
                                                              const std::string& name,
                                                              const char* after,
                                                              const char* cause = "") {
    throw common::enforce::EnforceNotMet(std::string(before).append(name).append(after) += cause,
                                         __FILE__, __LINE__);
  }

  OPFERRY_COLD static void forward(Context* context) {
    const std::string& name = text(context->Attrs(), kFunction);
    try {
      if (run_here(*context, name)) return;
    } catch (const std::exception& error) {
      fail("", name, " failed in the graph: ", error.what());
    }
    if (earlier_ != nullptr) return earlier_(context);
    if (LazyModules::import_for(name.c_str())) return front()(context);
    fail("The model calls ", name, ", but no library that is loaded has it for this device",
         Py_IsInitialized() != 0 ? "" : ". A pybind11 function also needs a Python interpreter");
  }

  /// Gradients are Paddle's autograd's business, which only Python can reach.
  OPFERRY_COLD static void backward(Context* context) {
    const std::string& name = text(context->Attrs(), kFunction);
    if (Py_IsInitialized() == 0) fail("The gradient of ", name, " needs Python");
    const Tensors given = inputs_of(*context, 0, context->AllMutableInput()->size());
    const pybind11::gil_scoped_acquire gil;
    try {
      const pybind11::object tensors = own(PyList_New(0));
      for (const Tensor& each : given)
        PyList_Append(tensors.ptr(), own(paddle::pybind::ToPyObject(each, true)).ptr());
      const pybind11::object twins = own(PyImport_ImportModule("opferry_runtime.twins"));
      const pybind11::object gradients =
          own(PyObject_CallMethod(twins.ptr(), "_gradients", "ssOi", name.c_str(),
                                  text(context->Attrs(), kArguments).c_str(), tensors.ptr(),
                                  static_cast<int>(context->InputRangeAt(0).second)));
      for (Py_ssize_t i = 0; i < PyList_Size(gradients.ptr()); ++i) {
        // The copy of the handle makes `deliver` copy the values, which Python may still hold.
        deliver(*context, i,
                Tensor(paddle::pybind::CastPyArg2Tensor(PyList_GetItem(gradients.ptr(), i), 0)));
      }
    } catch (const std::exception& error) {
      fail("The gradient of ", name, " failed in the graph: ", error.what());
    }
  }

  static inline bool has_joined_ = false;
  static inline const Twin* latest_ = nullptr;
  static inline paddle::KernelFunc earlier_ = nullptr;
};

}  // namespace opferry::detail
