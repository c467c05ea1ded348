#pragma once

// The library counts bytes, and editors count UTF-16 units.

#include <llvm/Support/LSP/Protocol.h>

#include <string_view>
#include <vector>

namespace opferry::lsp {

/// Translates between byte offsets in UTF-8 text and the protocol's lines and UTF-16 columns.
class TextIndex {
 public:
  /// `text` must outlive the index.
  explicit TextIndex(std::string_view text);

  llvm::lsp::Position position(std::size_t offset) const;
  llvm::lsp::Range range(std::size_t offset, std::size_t length) const {
    return {position(offset), position(offset + length)};
  }
  /// A position past the end of its line, or of the text, means that end.
  std::size_t offset(llvm::lsp::Position position) const;

 private:
  std::string_view text_;
  std::vector<std::size_t> line_starts_ = {0};
};

}  // namespace opferry::lsp
