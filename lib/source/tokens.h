#pragma once

// Tokens reach what no parse does: inactive branches, macro bodies and comments.

#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/span.h"

namespace opferry {

struct Token {
  enum class Kind : std::uint8_t { kIdentifier, kComment, kOther };

  Span span;
  Kind kind = Kind::kOther;
  bool starts_line = false;  ///< Only blanks and comments precede it on its logical line.
};

/// Splits C++ or CUDA text into tokens without preprocessing or decoding it.
std::vector<Token> tokenize(const std::string& text);

}  // namespace opferry
