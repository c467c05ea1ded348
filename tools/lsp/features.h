#pragma once

// What the editor is shown, as the protocol's JSON.

#include <llvm/Support/JSON.h>
#include <llvm/Support/LSP/Protocol.h>

#include "tools/lsp/workspace.h"

namespace opferry::lsp {

inline constexpr llvm::StringLiteral kQuickFix = "quickfix";
/// Not under `source.fixAll`, which editors run on saving.
inline constexpr llvm::StringLiteral kConvertFile = "source.opferry.convertFile";

inline std::string as_utf8(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

llvm::json::Array diagnostics(const Snapshot& snapshot);

llvm::json::Value hover(const Snapshot& snapshot, llvm::lsp::Position position);

/// `only` limits their kinds, unless it is empty.
llvm::json::Array code_actions(const Snapshot& snapshot, const llvm::lsp::URIForFile& uri,
                               llvm::lsp::Range range, const std::vector<std::string>& only);

}  // namespace opferry::lsp
