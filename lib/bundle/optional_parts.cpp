#include "lib/bundle/optional_parts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <utility>

namespace opferry {
namespace {

/// Stands before a name of the runtime's `detail` namespace, so that no namesake matches it.
constexpr std::string_view kInternal = "detail::";
/// Stands for the names that a macro puts together, which may be any.
constexpr std::string_view kAnyName = "*";

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return llvm::is_contained(words, word);
}

/// A token, with its neighbours.
struct Cursor {
  const SourceText& text;
  std::ptrdiff_t at = 0;

  explicit operator bool() const { return at < std::ssize(text.tokens()); }
  /// Empty beyond either end.
  std::string_view operator[](std::ptrdiff_t offset) const {
    const Token* token = find(offset);
    return token == nullptr ? "" : text[*token];
  }
  bool is_name(std::ptrdiff_t offset = 0) const {
    const Token* token = find(offset);
    return token != nullptr && token->kind == Token::Kind::kIdentifier;
  }
  const Token* find(std::ptrdiff_t offset) const {
    const std::ptrdiff_t index = at + offset;
    return index >= 0 && index < std::ssize(text.tokens()) ? &text.tokens()[index] : nullptr;
  }
  /// Moves to the last token of the directive that this one is in.
  void skip_directive() {
    Span line = text.line(find(0)->span.begin);
    while (text[line].ends_with('\\')) line = text.line(text.next_line(line.begin));
    while (find(1) != nullptr && find(1)->span.begin < line.end) ++at;
  }
};

bool declares_variable(const Cursor& word) {
  return word.is_name(-1) && !is_any_of(word[-1], {"else", "do"}) && word[1] == "=";
}

/// Only a word that is surely a type counts, since `return dot(` is a use.
bool follows_type(const Cursor& word) {
  return word[-1].ends_with("_t") ||
         is_any_of(word[-1], {"T", "Tensor", "auto", "bool", "double", "float", "int", "void"});
}

bool is_pasted_runtime_name(const Cursor& word) {
  return word[1] == "##" &&
         (word[0].starts_with("OPFERRY_") || (word[-1] == "::" && word[-2] == "opferry"));
}

/// Whether this is the name in a declaration, given that no bracket is open.
bool is_declared(const Cursor& word) {
  if (word[0].starts_with("OPFERRY_") || word[0].starts_with("__")) return false;
  if (is_any_of(word[0], {"const", "decltype", "noexcept", "operator", "static_assert"}))
    return false;
  const bool is_template_parameter = is_any_of(word[-1], {"class", "typename"}) && word[1] == "=";
  return !is_template_parameter && is_any_of(word[1], {"(", "=", "{", ":"});
}

bool is_declared_by_macro(const Cursor& word) {
  return word[-1] == "(" && word[-2].starts_with("OPFERRY_DETAIL_");
}

}  // namespace

bool is_optional_part(const std::string& header, const std::string& includer_text) {
  return includer_text.find("__has_include(\"" + header + "\")") != std::string::npos;
}

void add_spelled_names(const SourceText& text, llvm::StringSet<>& names) {
  llvm::StringSet<> bare;
  llvm::StringSet<> variables;
  for (Cursor word{text}; word; ++word.at) {
    if (!word.is_name() || is_any_of(word[-1], {".", "->"})) continue;
    if (word[1] == "(" && follows_type(word)) continue;
    const std::string_view scope = word[-1] == "::" ? word[-2] : "";
    if (scope == "std" || scope == ">") continue;
    if (scope == "detail") names.insert(std::string(kInternal).append(word[0]));
    if (is_pasted_runtime_name(word)) names.insert(kAnyName);
    if (declares_variable(word)) variables.insert(word[0]);
    const bool is_bare = word[-1] != "::" && word[1] != "(";
    (is_bare ? bare : names).insert(word[0]);
  }
  for (const llvm::StringRef name : bare.keys()) {
    if (!variables.contains(name)) names.insert(name);
  }
}

bool declares_any(const SourceText& part, const llvm::StringSet<>& names) {
  if (names.contains(kAnyName)) return true;
  int depth = 0;                    // Of the brackets that are not a namespace's.
  llvm::SmallVector<bool> details;  // For each open namespace, whether it is `detail`.
  bool opens_namespace = false;
  for (Cursor word{part}; word; ++word.at) {
    if (word[0] == "#") {
      if (word[1] == "define" && names.contains(word[2])) return true;
      word.skip_directive();
      continue;
    }
    opens_namespace |= word[0] == "namespace" && word[-1] != "using" && word[2] != "=";
    if (word[0] == "{" && std::exchange(opens_namespace, false)) {
      details.push_back(word[-1] == "detail");
    } else if (is_any_of(word[0], {"(", "{"})) {
      ++depth;
    } else if (is_any_of(word[0], {")", "}"}) && depth > 0) {
      --depth;
    } else if (word[0] == "}" && !details.empty()) {
      details.pop_back();
    }
    if (!word.is_name() || opens_namespace || depth > 1) continue;
    if (depth == 0 ? !is_declared(word) : !is_declared_by_macro(word)) continue;

    const std::string name =
        std::string(llvm::is_contained(details, true) ? kInternal : "").append(word[0]);
    if (names.contains(name) || names.contains(name + '_') || names.contains(name + "_out"))
      return true;
  }
  return false;
}

}  // namespace opferry
