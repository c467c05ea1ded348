#include "lib/merge/code_text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

#include "lib/discover/discovery.h"
#include "lib/source/source_text.h"

namespace opferry {
namespace {

void blank(std::string& text, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < end; ++i) text[i] = text[i] == '\n' ? '\n' : ' ';
}

/// In Python and CMake. A string in triple quotes is taken for a comment.
void blank_hash_comments(std::string& text) {
  const auto end_of = [&](std::string_view closing, std::size_t from) {
    return std::min(text.find(closing, from), text.size() - closing.size()) + closing.size();
  };
  for (std::size_t i = 0; i < text.size();) {
    const char c = text[i];
    std::size_t end = i + 1;
    if (const std::string triple(3, c); c == '#') {
      blank(text, i, end = end_of("\n", i));
    } else if ((c == '"' || c == '\'') && text.compare(i, 3, triple) == 0) {
      blank(text, i, end = end_of(triple, i + 3));
    } else if (c == '"' || c == '\'') {
      while (end < text.size() && text[end] != c && text[end] != '\n')
        end += text[end] == '\\' ? 2 : 1;
      ++end;
    }
    i = end;
  }
}

}  // namespace

bool is_in_name(char c) { return llvm::isAlnum(c) || c == '_'; }

bool is_code_name(const fs::path& path) { return is_source_name(path) || is_python_name(path); }

std::string without_comments(const fs::path& path, std::string_view text) {
  std::string code(text);
  if (!is_source_name(path) && !has_extension(path, {".c", ".inc"})) {
    blank_hash_comments(code);
    return code;
  }
  const SourceText source(code);
  for (const Token& comment : source.comments(source.whole()))
    blank(code, comment.span.begin, comment.span.end);
  return code;
}

bool has_word(std::string_view code, std::string_view word) {
  for (std::size_t at = code.find(word); at != std::string_view::npos;
       at = code.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    const bool starts = at == 0 || (!is_in_name(code[at - 1]) && code[at - 1] != '.');
    const bool is_open = word.ends_with('_') || !is_in_name(word.back());
    if (starts && (is_open || end == code.size() || !is_in_name(code[end]))) return true;
  }
  return false;
}

bool spells_torch(std::string_view code) {
  return llvm::any_of(std::array{"torch", "at::", "c10::", "ATen", "TORCH_", "AT_", "C10_"},
                      [&](const char* word) { return has_word(code, word); });
}

}  // namespace opferry
