#include "lib/project/admission.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "lib/report/codes.h"
#include "lib/source/tokens.h"

namespace opferry {
namespace {

constexpr std::size_t kMaxMebibytes = 16;
constexpr int kMaxNesting = 1000;

/// What in `bytes` is too deep, if anything. Each arm of an #if depends on all before it.
const char* too_deep(const std::string& bytes) {
  int brackets = 0;
  std::vector<int> conditions = {0};  // Those in force, for each open group.
  bool follows_hash = false;
  for (const Token& token : tokenize(bytes)) {
    const std::string_view word(&bytes[token.span.begin], token.span.size());
    if (llvm::is_contained({"(", "[", "{"}, word) && ++brackets > kMaxNesting) return "brackets";
    if (llvm::is_contained({")", "]", "}"}, word) && brackets > 0) --brackets;
    if (!std::exchange(follows_hash, token.starts_line && word == "#")) continue;
    if (word.starts_with("if")) conditions.push_back(conditions.back());
    if (word == "endif" && conditions.size() > 1) conditions.pop_back();
    if ((word.starts_with("if") || word.starts_with("elif")) && ++conditions.back() > kMaxNesting)
      return "#if conditions";
  }
  return nullptr;
}

}  // namespace

std::optional<Refusal> find_refusal(const std::string& bytes) {
  const char* const split = "split it, or exclude it";
  if (bytes.size() > kMaxMebibytes << 20U) {
    return Refusal{codes::kLimit, fmt::format("this file is larger than {} MiB", kMaxMebibytes),
                   split};
  }
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || bytes.find('\0') < 4) {
    return Refusal{codes::kEncoding, "this file is in UTF-16 or UTF-32, or is not text",
                   "save it as UTF-8"};
  }
  if (const char* what = too_deep(bytes)) {
    return Refusal{codes::kLimit,
                   fmt::format("{} in this file nest more than {} deep", what, kMaxNesting), split};
  }
  return std::nullopt;
}

}  // namespace opferry
