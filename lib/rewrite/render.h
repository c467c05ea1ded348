#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "matchers/use.h"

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

enum class Fate : std::uint8_t {
  kApplied,
  kSwallowed,    ///< Its text is dropped by an enclosing rewrite.
  kConflicting,  ///< It straddles the edge of another rewrite or of a hole, and is not applied.
};

struct Rendering {
  std::string text;
  std::vector<Fate> fates;   ///< Of each rewrite.
  std::vector<Span> edited;  ///< Where in `text` there is new text.
};

/// Applies `rewrites`, whatever their order. Every other byte of `source` is kept, and a space is
/// added where two tokens would otherwise fuse.
Rendering render(std::string_view source, std::span<const Rewrite> rewrites);

}  // namespace opferry
