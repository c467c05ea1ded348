// The module as tvm_ffi.load_module gives it: packed functions, called by position.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "opferry/module/definition.h"
#include "opferry/target/call.h"
#include "tvm/ffi/extra/module.h"

namespace opferry::detail {

/// Whether it can be read with no conversion between kinds of number.
inline bool is_exactly(AnyView value, const Type& type) {
  if (type.kind == Type::kReal) return value.type_index() == kTVMFFIFloat;
  return type.kind != Type::kBoolean || value.type_index() == kTVMFFIBool;
}

OPFERRY_COLD inline Any call_packed(const Function& function, const AnyView* given, size_t count) {
  Call call;
  call.borrow(nullptr, TVMFFIEnvGetDLPackManagedTensorAllocator());
  std::string reason = "it was given " + std::to_string(count);
  for (const bool convert : {false, true}) {
    for (const Overload& overload : function.overloads) {
      const std::vector<Parameter>& parameters = overload.parameters;
      std::vector<Argument> arguments(count);
      for (size_t i = 0; i < count; ++i) arguments[i].value = given[i];
      bool fits = count <= parameters.size();
      for (size_t i = 0; fits && i < parameters.size(); ++i) {
        if (i >= count && parameters[i].fallback) arguments.push_back({*parameters[i].fallback});
        fits = i >= count ? parameters[i].fallback.has_value()
                          : convert || is_exactly(given[i], parameters[i].type);
      }
      if (!fits) continue;
      Any result;
      const size_t misfit = overload.call(arguments.data(), result);
      if (misfit == Overload::kCalled) return result;
      reason = overload.name_of(misfit) + " cannot be this " + arguments[misfit].value.GetTypeKey();
    }
  }
  function.refuse(reason);
}

/// The status of a function with TVM FFI's C signature.
template <typename Action>
int reporting_to_ffi(const Action& action) {
  try {
    action();
    return 0;
  } catch (...) {
    const Failure failure = current_failure();
    TVMFFIErrorSetRaisedFromCStr(failure.kind.c_str(), failure.message.c_str());
    return -1;
  }
}

class FfiModule : public tvm::ffi::ModuleObj {
 public:
  explicit FfiModule(Contents& contents) : contents_(contents) {}

  const char* kind() const final { return "opferry"; }
  int GetPropertyMask() const final { return tvm::ffi::Module::kRunnable; }

  OPFERRY_COLD tvm::ffi::Optional<tvm::ffi::Function> GetFunction(
      const tvm::ffi::String& name) final {
    Function* function = find(contents_, {name.data(), name.size()});
    if (function == nullptr) return std::nullopt;
    return tvm::ffi::Function::FromExternC(function, call, nullptr);
  }

 private:
  /// A submodule's function is "submodule.function", and a method is "Class.method".
  static Function* find(Contents& contents, std::string_view path) {
    const size_t dot = path.find('.');
    if (dot == std::string_view::npos) return contents.find(path);
    for (Contents& submodule : contents.submodules) {
      if (submodule.name == path.substr(0, dot)) return find(submodule, path.substr(dot + 1));
    }
    return nullptr;
  }

  static int call(void* function, const TVMFFIAny* arguments, int32_t count, TVMFFIAny* result) {
    return reporting_to_ffi([&] {
      *reinterpret_cast<Any*>(result) = call_packed(
          *static_cast<Function*>(function), reinterpret_cast<const AnyView*>(arguments), count);
    });
  }

  Contents& contents_;
};

}  // namespace opferry::detail
