#pragma once

// Input that Clang would misread, or take too long over, is refused before it gets there.

#include <optional>
#include <string>

namespace opferry {

struct Refusal {
  const char* code;
  std::string message;
  std::string hint;
};

/// Why a source with these bytes is not parsed: its encoding, or a limit that it exceeds.
std::optional<Refusal> find_refusal(const std::string& bytes);

}  // namespace opferry
