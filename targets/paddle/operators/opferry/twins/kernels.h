// Static twins for registered operators. A graph may run where there is no Python, so each library
// keeps its own kernels, and chooses among them in the order of _dispatcher.py.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "opferry/grad_mode.h"
#include "opferry/shortcut.h"

namespace opferry::detail {

/// While it is set, operators that call each other stay inside their library.
inline thread_local bool runs_in_graph = false;

class OPFERRY_HIDDEN OwnKernels {
 public:
  /// `name` is the operator's full one.
  static void add(const std::string& name, const std::string& key, const BoxedKernel& kernel) {
    const auto [entry, is_new] = by_operator().try_emplace(name);
    entry->second[key == "CatchAll" ? kImplicit : key] = kernel;
    if (is_new) Twins<>::add(name, run, const_cast<std::string*>(&entry->first));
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

  /// A call's arguments as IValues.
  struct Make {
    static IValue none() { return {}; }
    static IValue text(const std::string& text) { return text; }
    static IValue device(const std::string& name) { return Device(name); }
    template <typename T>
    static IValue of(const T& value) {
      return value;
    }
    template <typename Next>
    static IValue list(int64_t count, const Next& next) {
      IValue::Items items;
      while (count-- > 0) items.push_back(next());
      return items;
    }
  };

  /// The number of results in the schema comes before the arguments.
  OPFERRY_COLD static bool run(void* name, TwinCall& call) {
    const int64_t result_count = call.next(Make()).toInt();
    IValue::Items arguments;
    while (call.has_arguments()) arguments.push_back(call.next(Make()));
    const BoxedKernel* kernel = choose(*static_cast<const std::string*>(name), arguments);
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
