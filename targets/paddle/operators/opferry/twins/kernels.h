// Static twins for registered operators. A graph may run where there is no Python, so each library
// keeps its own kernels, and chooses among them in the order of _dispatcher.py.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "opferry/boxing.h"
#include "opferry/grad_mode.h"

namespace opferry::detail {

/// While it is set, operators that call each other stay inside their library.
inline thread_local bool runs_in_graph = false;

class OPFERRY_HIDDEN OwnKernels {
 public:
  static void add(const std::string& space, std::string name, const std::string& key,
                  const BoxedKernel& kernel) {
    name.erase(std::remove(name.begin(), name.end(), ' '), name.end());
    if (name.find("::") == std::string::npos) name = space + "::" + name;
    by_operator()[name][key == "CatchAll" ? kImplicit : key] = kernel;
    Twins<>::add(name, [name](TwinCall& call) { return run(name, call); });
  }

  static IValue call(const std::string& name, const IValue::Items& arguments, size_t result_count) {
    const BoxedKernel* kernel = choose(name, arguments);
    OPFERRY_CHECK(kernel != nullptr, "It calls ", name, ", whose kernel is not in its own library");
    return (*kernel)(arguments, result_count);
  }

  /// Tells this library from the others of the process.
  static const void* identity() { return &by_operator(); }

 private:
  using ByKey = std::map<std::string, BoxedKernel>;

  static constexpr const char* kImplicit = "CompositeImplicitAutograd";
  static constexpr const char* kExplicit = "CompositeExplicitAutograd";

  static std::map<std::string, ByKey>& by_operator() {
    static auto* kernels = new std::map<std::string, ByKey>;
    return *kernels;
  }

  template <typename Visit>
  static void for_each_tensor(const IValue& value, const Visit& visit) {
    if (value.isTensor() && opferry::defined(value.toTensor())) visit(value.toTensor());
    if (!value.isList() && !value.isTuple()) return;
    for (const IValue& item : value.to<IValue::Items>()) for_each_tensor(item, visit);
  }

  static const BoxedKernel* choose(const std::string& name, const IValue::Items& arguments) {
    const auto found = by_operator().find(name);
    if (found == by_operator().end()) return nullptr;
    const ByKey& kernels = found->second;
    std::string backend;
    for_each_tensor(arguments, [&](const Tensor& tensor) {
      if (backend != "CUDA") backend = opferry::device(tensor).is_cuda() ? "CUDA" : "CPU";
    });

    std::vector<std::string> keys = {backend.empty() ? "BackendSelect" : backend, kExplicit,
                                     kImplicit};
    const auto has = [&](const std::string& key) { return kernels.count(key) != 0; };
    if (!backend.empty() && !skips_autograd_kernels) {
      if (has("Autograd" + backend)) {
        keys.insert(keys.begin(), "Autograd" + backend);
      } else if (!has(kImplicit) || has(backend) || has(kExplicit)) {
        keys.insert(keys.begin(), "Autograd");
      }
    }
    for (const std::string& key : keys) {
      if (has(key) && kernels.at(key)) return &kernels.at(key);
    }
    return nullptr;
  }

  /// The number of results in the schema comes before the arguments.
  static bool run(const std::string& name, TwinCall& call) {
    const auto make = [](const auto& value) { return IValue(value); };
    const int64_t result_count = call.next<IValue>(make).toInt();
    IValue::Items arguments;
    while (call.has_arguments()) arguments.push_back(call.next<IValue>(make));
    const BoxedKernel* kernel = choose(name, arguments);
    if (kernel == nullptr) return false;

    const NoGradGuard no_grad;
    const FlagGuard no_autocast(skips_autocast_kernels, true);
    const FlagGuard in_graph(runs_in_graph, true);
    for_each_tensor((*kernel)(std::move(arguments), result_count),
                    [&](const Tensor& result) { call.add_result(result); });
    return true;
  }
};

}  // namespace opferry::detail
