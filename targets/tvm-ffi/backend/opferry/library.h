// Registering operators. opferry_runtime.ffi_ops calls them, and gives them to PyTorch if it is
// there.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "opferry/module/registry.h"

namespace opferry {

/// A kernel of any signature, and perhaps the devices that it is for.
class CppFunction {
 public:
  template <typename Callable,
            typename Signature = decltype(std::function(std::declval<Callable>()))>
  CppFunction(Callable callable)
      : kernel_(detail::Typed<Signature>::overload(std::move(callable))) {}

 private:
  friend class Library;
  friend CppFunction dispatch(detail::KernelKey key, CppFunction function);

  detail::Overload kernel_;
  const char* key_ = nullptr;
};

inline CppFunction dispatch(detail::KernelKey key, CppFunction function) {
  function.key_ = key.name;
  return function;
}

/// Hints for torch.compile, which are dropped.
enum class Tag : uint8_t { ignored };

class Library {
 public:
  Library(const char* space, const char* key) : space_(space), key_(key) {}

  Library& def(const std::string& schema, const std::vector<Tag>& = {}) {
    detail::submit({space_, schema});
    return *this;
  }

  /// With only a name, the schema follows from the function's type.
  Library& def(const std::string& text, CppFunction function, const std::vector<Tag>& = {}) {
    const std::string name = text.substr(0, text.find('('));
    def(name == text ? name + detail::schema_of(function.kernel_) : text);
    return impl(name, std::move(function));
  }

  Library& impl(const std::string& name, CppFunction function) {
    const char* key = function.key_ != nullptr ? function.key_ : key_;
    detail::submit({space_, name, key, std::move(function.kernel_)});
    return *this;
  }
  Library& impl(const std::string& name, detail::KernelKey key, CppFunction function) {
    return impl(name, opferry::dispatch(key, std::move(function)));
  }

  // PyTorch needs these only for operators that C++ has defined.
  Library& set_python_module(const char*, const char* = "") { return *this; }
  Library& impl_abstract_pystub(const char*, const char* = "") { return *this; }

 private:
  const char* space_;
  const char* key_;
};

/// Its names include their namespace.
class RegisterOperators {
 public:
  RegisterOperators() = default;
  RegisterOperators(const std::string& text, CppFunction function) {
    op(text, std::move(function));
  }

  RegisterOperators op(const std::string& text, CppFunction function) const {
    Library("", "CatchAll").def(text, std::move(function));
    return {};
  }

 private:
  std::string unused_;  // Without a destructor to run, compilers would call the variable unused.
};

namespace detail {

struct LibraryBlock {
  LibraryBlock(opferry::Library library, void (*body)(opferry::Library&)) { body(library); }
};

}  // namespace detail
}  // namespace opferry

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPFERRY_DETAIL_BLOCK(space, key, variable, body)                         \
  OPFERRY_COLD static void body(::opferry::Library&);                            \
  static const ::opferry::detail::LibraryBlock OPFERRY_CONCATENATE(body, _runs)( \
      {OPFERRY_STRINGIZE(space), OPFERRY_STRINGIZE(key)}, body);                 \
  void body([[maybe_unused]] ::opferry::Library& variable)
// NOLINTEND(bugprone-macro-parentheses)

/// `OPFERRY_LIBRARY_IMPL(space, CPU, m) { m.impl(...); }` runs when the library is loaded.
#define OPFERRY_LIBRARY_IMPL(space, key, variable) \
  OPFERRY_DETAIL_BLOCK(space, key, variable, OPFERRY_CONCATENATE(opferry_library_, __COUNTER__))
#define OPFERRY_LIBRARY(space, variable) OPFERRY_LIBRARY_IMPL(space, CatchAll, variable)
