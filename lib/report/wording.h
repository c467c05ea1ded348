#pragma once

// Small pieces of English that the formats for people share.

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace opferry {

inline std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace opferry
