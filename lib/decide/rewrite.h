#pragma once

// An edit refers to the source and does not copy it, so that an inner edit is never lost.

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "lib/base/span.h"

namespace opferry {

/// Replaces a span of a file with new text and with holes: parts of that span that carry over.
/// Rewrites inside a hole apply too, which is how nested calls compose.
struct Rewrite {
  using Piece = std::variant<std::string, Span>;

  /// Which of two rewrites of the very same span encloses the other.
  enum class Layer : std::uint8_t { kMarker, kImplicit, kWritten };

  Span span;
  std::vector<Piece> pieces;
  Layer layer = Layer::kWritten;

  bool operator==(const Rewrite&) const = default;
};

}  // namespace opferry
