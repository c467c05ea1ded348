// The custom operators through which Paddle's graphs call converted functions.
//
// Paddle fixes an operator's number of results when it is registered, and takes a list of inputs.
// So there is one operator for each number of results, and an attribute names the function. All
// libraries share these operators: each puts its kernel in front of that of the one before it.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "opferry/twins/call.h"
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

/// Each library has its own. It is a template, so that a file which adds nothing compiles nothing.
template <typename Call = TwinCall>
class OPFERRY_HIDDEN Twins {
 public:
  /// `function` returns false to leave the call to a library that has a kernel for its device.
  static void add(const std::string& name, std::function<bool(Call&)> function) {
    instance().functions_[name] = std::move(function);
  }

 private:
  using Context = paddle::CustomOpKernelContext;
  using Shapes = std::vector<std::vector<int64_t>>;
  using Dtypes = std::vector<DataType>;
  using Attributes = std::vector<paddle::any>;

  static constexpr int kMostResults = 16;
  static constexpr size_t kFunction = 0, kArguments = 1, kResults = 2;

  /// Never destroyed, since a function may belong to a Python that has ended.
  static Twins& instance() {
    static auto* twins = new Twins;
    return *twins;
  }

  Twins() {
    for (int count = 1; count <= kMostResults; ++count) {
      const std::string name = "opferry_v1_call_" + std::to_string(count);
      std::vector<paddle::OpMetaInfo>& infos = paddle::OpMetaInfoMap::Instance()[name];
      if (infos.empty()) {
        infos = describe(name, count);
      } else {
        earlier_ = paddle::OpMetaInfoHelper::GetKernelFn(infos.front());
      }
      infos.front().SetKernelFn(forward);
    }
  }

  static std::vector<paddle::OpMetaInfo> describe(const std::string& name, int count) {
    using Names = std::vector<std::string>;
    const std::string inputs = paddle::Vec("X");
    const Names attributes = {"function: std::string", "arguments: std::string",
                              "results: std::string", "serial: int64_t"};
    Names outputs;
    Names saved = {inputs};
    for (int i = 0; i < count; ++i) {
      outputs.push_back("Out" + std::to_string(i));
      saved.insert(saved.end(), {outputs.back(), paddle::Grad(outputs.back())});
    }
    std::vector infos = {paddle::OpMetaInfo(name), paddle::OpMetaInfo(name + "_grad")};
    infos[0].Inputs({inputs}).Outputs(std::move(outputs)).Attrs(Names(attributes));
    infos[0].SetInferShapeFn(
        [](const auto&, const auto&, const Attributes& given) { return declared(given).second; });
    infos[0].SetInferDtypeFn(
        [](const auto&, const auto&, const Attributes& given) { return declared(given).first; });
    infos[1].Inputs(std::move(saved)).Outputs({paddle::Grad(inputs)}).Attrs(Names(attributes));
    infos[1].SetKernelFn(backward);  // Paddle gives each gradient the shape of its input.
    return infos;
  }

  static const std::string& text(const Attributes& attributes, size_t index) {
    return paddle::any_cast<const std::string&>(attributes.at(index));
  }

  /// The attribute has a dtype, a rank and the sizes for each result.
  static std::pair<Dtypes, Shapes> declared(const Attributes& attributes) {
    std::istringstream numbers(text(attributes, kResults));
    Dtypes dtypes;
    Shapes shapes;
    for (int dtype = 0, rank = 0; numbers >> dtype >> rank;) {
      dtypes.push_back(static_cast<DataType>(dtype));
      for (int64_t& size : shapes.emplace_back(rank)) numbers >> size;
    }
    return {std::move(dtypes), std::move(shapes)};
  }

  static std::shared_ptr<phi::DenseTensor> in_plain_layout(const phi::DenseTensor& tensor) {
    const auto* cpu = paddle::experimental::DeviceContextPool::Instance().Get(phi::CPUPlace());
    auto plain = std::make_shared<phi::DenseTensor>();
    phi::OneDNN2PaddleLayout(static_cast<const phi::CPUContext&>(*cpu), tensor,
                             static_cast<int>(phi::DataLayout::ANY), plain.get());
    return plain;
  }

  /// The kernels of a graph take every tensor as contiguous, whatever strides it has kept.
  static std::vector<Tensor> inputs_of(Context& context, size_t first, size_t end) {
    std::vector<Tensor> inputs = context.InputsBetween(first, end);
    for (Tensor& input : inputs) {
      auto copy = std::make_shared<phi::DenseTensor>(detail::dense(input));
      if (copy->layout() == phi::DataLayout::ONEDNN) copy = in_plain_layout(*copy);
      copy->set_strides(phi::DenseTensorMeta::calc_strides(copy->dims()));
      input = Tensor(std::move(copy));
    }
    return inputs;
  }

  /// Later operators may write to a result, so nothing else may see its memory.
  static void deliver(Context& context, std::vector<Tensor> results) {
    for (size_t i = 0; i < results.size(); ++i) {
      Tensor result = std::move(results[i]);
      const bool is_own = detail::impl(result).use_count() == 1 &&
                          target::allocation(result).use_count() == 1 &&
                          target::storage(result).offset == 0 && opferry::is_contiguous(result);
      if (!is_own) result = opferry::clone(result, MemoryFormat::Contiguous);
      phi::DenseTensor& output = detail::dense(*context.MutableOutputAt(i));
      output = detail::dense(result);
      output.set_strides(phi::DenseTensorMeta::calc_strides(output.dims()));
    }
  }

  /// The rest of the graph was built on what was declared.
  static void check(const std::vector<Tensor>& results, const Attributes& attributes) {
    const auto [dtypes, shapes] = declared(attributes);
    OPFERRY_CHECK(results.size() == shapes.size(), "It gave ", results.size(),
                  " tensors, but was exported with ", shapes.size());
    for (size_t i = 0; i < results.size(); ++i) {
      const IntArrayRef sizes = opferry::sizes(results[i]);
      bool fits = results[i].dtype() == dtypes[i] && sizes.size() == shapes[i].size();
      for (size_t axis = 0; fits && axis < sizes.size(); ++axis)
        fits = shapes[i][axis] < 0 || shapes[i][axis] == sizes[axis];
      OPFERRY_CHECK(fits, "Its result ", i, " is ", opferry::toString(results[i].dtype()), sizes,
                    ", but was exported as ", opferry::toString(dtypes[i]), IntArrayRef(shapes[i]));
    }
  }

  static bool run_here(Context& context, const std::string& name) {
    const auto found = instance().functions_.find(name);
    if (found == instance().functions_.end()) return false;
    const std::vector<Tensor> inputs = inputs_of(context, 0, context.InputRangeAt(0).second);
    Call call(text(context.Attrs(), kArguments), inputs);
    if (!found->second(call)) return false;
    std::vector<Tensor> results = std::move(call).finish();
    check(results, context.Attrs());
    deliver(context, std::move(results));
    return true;
  }

  /// Paddle's executor keeps the message of no other kind of exception.
  [[noreturn]] static void fail(const std::string& message) {
    throw common::enforce::EnforceNotMet(message, __FILE__, __LINE__);
  }

  static void forward(Context* context) {
    const std::string& name = text(context->Attrs(), kFunction);
    try {
      if (run_here(*context, name)) return;
    } catch (const std::exception& error) {
      fail(name + " failed in the graph: " + error.what());
    }
    if (instance().earlier_ == nullptr)
      fail("The model calls " + name + ", but no library that is loaded has it for this device");
    instance().earlier_(context);
  }

  /// Gradients are Paddle's autograd's business, which only Python can reach.
  static void backward(Context* context) {
    const std::string& name = text(context->Attrs(), kFunction);
    if (Py_IsInitialized() == 0) fail("The gradient of " + name + " needs Python");
    const size_t count = context->InputRangeAt(0).second;
    const std::vector<Tensor> inputs = inputs_of(*context, 0, count);
    const std::vector<Tensor> saved =
        inputs_of(*context, count, context->AllMutableInput()->size());
    const pybind11::gil_scoped_acquire gil;
    try {
      const auto gradients = pybind11::module_::import("opferry_runtime.twins").attr("_gradients");
      const std::string& arguments = text(context->Attrs(), kArguments);
      deliver(*context, gradients(name, arguments, inputs, saved).cast<std::vector<Tensor>>());
    } catch (const std::exception& error) {
      fail("The gradient of " + name + " failed in the graph: " + error.what());
    }
  }

  std::map<std::string, std::function<bool(Call&)>> functions_;
  paddle::KernelFunc earlier_ = nullptr;
};

}  // namespace opferry::detail
