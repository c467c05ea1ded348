#include "lib/discover/source_limits.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "lib/base/codes.h"
#include "lib/source/tokens.h"

namespace opferry {
namespace {

constexpr std::size_t kMaxMebibytes = 16;
constexpr int kMaxNesting = 1000;
constexpr int kMaxConditions = 30000;

/// The limit on structure that `bytes` exceed, if any. Each arm of an #if depends on all before it.
std::optional<std::string> excess_of(const std::string& bytes) {
  const auto too_deep = [](const char* what) {
    return fmt::format("{} in this file nest more than {} deep", what, kMaxNesting);
  };
  int brackets = 0;
  int conditions = 0;
  std::vector<int> in_force = {0};  // For each open group.
  bool follows_hash = false;
  for (const Token& token : tokenize(bytes)) {
    const std::string_view word(&bytes[token.span.begin], token.span.size());
    if (llvm::is_contained({"(", "[", "{"}, word) && ++brackets > kMaxNesting)
      return too_deep("brackets");
    if (llvm::is_contained({")", "]", "}"}, word) && brackets > 0) --brackets;
    if (!std::exchange(follows_hash, token.starts_line && word == "#")) continue;
    if (word == "endif" && in_force.size() > 1) in_force.pop_back();
    if (word.starts_with("if")) in_force.push_back(in_force.back());
    if (!word.starts_with("if") && !word.starts_with("elif")) continue;
    if (++in_force.back() > kMaxNesting) return too_deep("#if conditions");
    if (++conditions > kMaxConditions)
      return fmt::format("this file has more than {} #if conditions", kMaxConditions);
  }
  return std::nullopt;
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
  if (std::optional<std::string> excess = excess_of(bytes))
    return Refusal{codes::kLimit, std::move(*excess), split};
  return std::nullopt;
}

}  // namespace opferry
