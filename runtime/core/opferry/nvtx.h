// Ranges and marks for NVTX profilers such as Nsight. NVTX 3 is only headers, so there is nothing
// to link; where the build does not have them, as with no CUDA toolkit, these do nothing.
//
// A label with further arguments is a format: nvtx::Range range("layer {} of {}", i, n).
// A label alone is taken as it is, braces and all.
#pragma once

#include <string>
#include <string_view>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define OPFERRY_DETAIL_NVTX(call) call
#else
#define OPFERRY_DETAIL_NVTX(call)
#endif

#include "opferry/detail/format.h"
#include "opferry/macros.h"

namespace opferry {
namespace detail {

template <typename... Args>
std::string label(std::string_view text, const Args&... args) {
  if constexpr (sizeof...(Args) == 0) {
    return std::string(text);
  } else {
    return detail::format(text, args...);
  }
}

}  // namespace detail

namespace nvtx {

template <typename... Args>
void push([[maybe_unused]] std::string_view label, [[maybe_unused]] const Args&... args) {
  OPFERRY_DETAIL_NVTX(nvtxRangePushA(detail::label(label, args...).c_str()));
}

inline void pop() noexcept { OPFERRY_DETAIL_NVTX(nvtxRangePop()); }

template <typename... Args>
void mark([[maybe_unused]] std::string_view label, [[maybe_unused]] const Args&... args) {
  OPFERRY_DETAIL_NVTX(nvtxMarkA(detail::label(label, args...).c_str()));
}

// Open until the end of the scope, however that is left.
class [[nodiscard]] Range {
 public:
  template <typename... Args>
  explicit Range(std::string_view label, const Args&... args) {
    nvtx::push(label, args...);
  }
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range() { nvtx::pop(); }
};

}  // namespace nvtx
}  // namespace opferry

#undef OPFERRY_DETAIL_NVTX

#define OPFERRY_NVTX_RANGE(...) \
  const ::opferry::nvtx::Range OPFERRY_ANONYMOUS_VARIABLE(opferry_range_){__VA_ARGS__};
