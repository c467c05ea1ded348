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

bool nests_too_deeply(const std::string& bytes) {
  int depth = 0;
  for (const Token& token : tokenize(bytes)) {
    const char first = bytes[token.span.begin];
    if (llvm::is_contained({'(', '[', '{'}, first) && ++depth > kMaxNesting) return true;
    if (llvm::is_contained({')', ']', '}'}, first) && depth > 0) --depth;
  }
  return false;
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
  if (nests_too_deeply(bytes)) {
    return Refusal{codes::kLimit,
                   fmt::format("brackets in this file nest more than {} deep", kMaxNesting), split};
  }
  return std::nullopt;
}

bool is_vendored(const fs::path& root, const fs::path& file) {
  for (fs::path folder = file.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    std::string name = llvm::StringRef(folder.filename().native()).lower();
    std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
    if (llvm::is_contained(
            {"thirdparty", "3rdparty", "vendor", "vendored", "external", "extern", "submodules"},
            name) ||
        is_file(root / folder / ".git")) {
      return true;
    }
  }
  return false;
}

}  // namespace opferry
