#pragma once

// The summary of a sync and its JSON report call each outcome by the same word.

#include <array>
#include <string_view>

#include "opferry/sync.h"

namespace opferry {

inline std::string_view to_string(FileOutcome::Kind kind) {
  constexpr std::array<std::string_view, 9> kNames = {
      "added", "updated", "renamed", "merged", "removed", "kept", "left-out", "saved", "conflict"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace opferry
