#include "tools/lsp/text_index.h"

#include <algorithm>

namespace opferry::lsp {
namespace {

/// A character's UTF-16 units are all counted at its first byte.
int units_at(unsigned char byte) {
  if ((byte & 0xC0U) == 0x80U) return 0;
  return byte >= 0xF0U ? 2 : 1;
}

}  // namespace

TextIndex::TextIndex(std::string_view text) : text_(text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && text.substr(i, 2) != "\r\n"))
      line_starts_.push_back(i + 1);
  }
}

llvm::lsp::Position TextIndex::position(std::size_t offset) const {
  const auto start = std::prev(std::upper_bound(line_starts_.begin(), line_starts_.end(), offset));
  int column = 0;
  for (const char byte : text_.substr(*start, offset - *start)) column += units_at(byte);
  return {static_cast<int>(start - line_starts_.begin()), column};
}

std::size_t TextIndex::offset(llvm::lsp::Position position) const {
  if (position.line < 0) return 0;
  if (position.line >= std::ssize(line_starts_)) return text_.size();
  std::size_t at = line_starts_[position.line];
  const std::size_t end = std::min(text_.find_first_of("\r\n", at), text_.size());
  for (int column = 0; at < end && (column < position.character || units_at(text_[at]) == 0);
       ++at) {
    column += units_at(text_[at]);
  }
  return at;
}

}  // namespace opferry::lsp
