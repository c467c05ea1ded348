#pragma once

// Sources are bytes in any encoding, but JSON and terminals need safe UTF-8.

#include <llvm/Support/JSON.h>

#include <string>
#include <string_view>

namespace opferry {

/// With U+FFFD for each byte that is not part of a UTF-8 character.
inline std::string as_utf8(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

/// Source text must not drive the terminal, nor make the output invalid UTF-8.
inline std::string printable(std::string_view raw) {
  std::string result;
  for (const char c : as_utf8(raw)) {
    if (c == '\t') {
      result += "    ";
    } else {
      result += static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? '?' : c;
    }
  }
  return result;
}

}  // namespace opferry
