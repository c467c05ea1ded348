#include "tools/lsp/checked_input.h"

#include <llvm/Support/FormatVariadic.h>

namespace opferry::lsp {
namespace {

namespace json = llvm::json;

constexpr std::size_t kMaxBytes = 256U << 20U;
constexpr int kMaxDepth = 200;

bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') in_string = !in_string;
    if (!in_string && (c == '[' || c == '{') && ++depth > kMaxDepth) return true;
    if (!in_string && (c == ']' || c == '}')) --depth;
  }
  return false;
}

std::string complaint(json::Value id, llvm::lsp::ErrorCode code) {
  return llvm::formatv("{0}", json::Value(json::Object{{"jsonrpc", "2.0"},
                                                       {"id", std::move(id)},
                                                       {"method", CheckedInput::kMalformed},
                                                       {"params", static_cast<int>(code)}}));
}

std::string checked(std::string text) {
  using llvm::lsp::ErrorCode;
  if (nests_too_deeply(text)) return complaint(nullptr, ErrorCode::ParseError);
  const std::optional<json::Value> message = llvm::expectedToOptional(json::parse(text));
  if (!message) return complaint(nullptr, ErrorCode::ParseError);
  const json::Object* object = message->getAsObject();
  if (object == nullptr) return complaint(nullptr, ErrorCode::InvalidRequest);
  const json::Value* id = object->get("id");
  const bool is_reply = id != nullptr && object->get("method") == nullptr;
  if (object->getString("jsonrpc") == "2.0" && (object->getString("method") || is_reply))
    return text;
  return complaint(id == nullptr ? nullptr : *id, ErrorCode::InvalidRequest);
}

}  // namespace

std::optional<std::size_t> CheckedInput::read_length() {
  constexpr llvm::StringLiteral kField = "content-length:";
  std::optional<std::size_t> length;
  for (std::string line; std::getline(stream_, line);) {
    if (length && llvm::StringRef(line).trim().empty()) return length;
    // It follows the last body on the same line if that one's length was too short.
    const std::size_t at = llvm::StringRef(line).rfind_insensitive(kField);
    if (at == llvm::StringRef::npos) continue;
    std::size_t value = 0;
    const bool is_bad =
        llvm::StringRef(line).substr(at + kField.size()).trim().getAsInteger(10, value) ||
        value > kMaxBytes;
    length = is_bad ? 0 : value;
  }
  return std::nullopt;
}

llvm::LogicalResult CheckedInput::readStandardMessage(std::string& json) {
  const std::optional<std::size_t> length = read_length();
  if (!length) return llvm::failure();
  std::string text(*length, '\0');
  if (!stream_.read(text.data(), std::ssize(text))) return llvm::failure();
  json = checked(std::move(text));
  return llvm::success();
}

}  // namespace opferry::lsp
