#pragma once

// One bad message from an editor must not end the server.

#include <llvm/Support/LSP/Transport.h>

#include <istream>

namespace opferry::lsp {

/// LLVM's transport ends at a message that is not JSON-RPC, and trusts its length and depth. This
/// passes on a call of `kMalformed` in place of any that it could not bear.
class CheckedInput : public llvm::lsp::JSONTransportInput {
 public:
  static constexpr llvm::StringLiteral kMalformed = "$/opferry/malformed";

  explicit CheckedInput(std::istream& stream) : stream_(stream) {}

  bool hasError() const override { return stream_.bad(); }
  bool isEndOfInput() const override { return stream_.eof(); }
  llvm::LogicalResult readStandardMessage(std::string& json) override;
  llvm::LogicalResult readDelimitedMessage(std::string&) override { return llvm::failure(); }

 private:
  std::optional<std::size_t> read_length();

  std::istream& stream_;
};

}  // namespace opferry::lsp
