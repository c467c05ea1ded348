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
  /// The text from `offset` on is a copy of `source`; or, if that is empty, was written there.
  struct Run {
    std::uint32_t offset;
    Span source;
  };

  /// The place in the source that the text at `offset` stems from.
  std::uint32_t origin(std::uint32_t offset) const;

  std::string text;
  std::vector<Fate> fates;    ///< Of each rewrite.
  std::vector<Span> results;  ///< Where in `text` each rewrite that was applied stands.
  std::vector<Span> edited;   ///< Where in `text` there is new text.
  std::vector<Run> runs;
};

/// Applies `rewrites`, whatever their order. Every other byte of `source` is kept, and a space is
/// added where two tokens would otherwise fuse.
Rendering render(std::string_view source, std::span<const Rewrite> rewrites);

}  // namespace opferry
