#pragma once

// Tensor calls nest, so edits must compose. This applies all of a file's in one pass.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/decide/rewrite.h"

namespace opferry {

enum class RewriteFate : std::uint8_t {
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
  std::vector<RewriteFate> fates;  ///< Of each rewrite.
  std::vector<Span> results;       ///< Where in `text` each rewrite that was applied stands.
  std::vector<Span> edited;        ///< Where in `text` there is new text.
  std::vector<Run> runs;
};

/// Applies `rewrites`, whatever their order. Every other byte of `source` is kept, and a space is
/// added where two tokens would otherwise fuse.
Rendering render(std::string_view source, std::span<const Rewrite> rewrites);

}  // namespace opferry
