#pragma once

// In a port, `x.max(1)` means one thing if it was merged from upstream and another if it was
// written for the target. Only the line's origin can tell. lib/merge finds that out.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "lib/base/files.h"

namespace opferry {

enum class Origin : std::uint8_t {
  kNotAsked,  ///< The file is no part of a port with a record.
  kPort,      ///< Converted already, or written for the target.
  kUpstream,  ///< PyTorch's code.
  kUnknown,   ///< New since the last sync, with no sign of either.
};

/// For a call on such a line that both frameworks accept.
inline constexpr const char* kUnknownOriginHint =
    "If it came from upstream, run `opferry check --fix --assume-upstream` on this file. If it is "
    "your own, end the line with the comment `opferry: ignore`.";

class LineOrigins {
 public:
  LineOrigins() = default;
  explicit LineOrigins(std::vector<Origin> by_line) : by_line_(std::move(by_line)) {}

  /// Lines count from 1.
  Origin of(unsigned line) const {
    return line - 1 < by_line_.size() ? by_line_[line - 1] : Origin::kNotAsked;
  }
  bool include(Origin origin) const { return std::ranges::count(by_line_, origin) > 0; }
  const std::vector<Origin>& all() const { return by_line_; }

 private:
  std::vector<Origin> by_line_;
};

/// Takes a file's absolute path and its text.
using OriginFinder = std::function<LineOrigins(const fs::path&, std::string_view)>;

}  // namespace opferry
