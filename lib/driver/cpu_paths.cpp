#include "lib/driver/cpu_paths.h"

#include <llvm/ADT/STLExtras.h>

namespace opferry {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return llvm::is_contained(words, word);
}

bool has_any(const SourceText& text, Tokens tokens, std::initializer_list<std::string_view> words) {
  return llvm::any_of(tokens, [&](const Token& token) { return is_among(text[token], words); });
}

/// The index of the first `end` that no bracket encloses, or else the end.
std::size_t find_outer(const SourceText& text, Tokens tokens, std::size_t at,
                       std::string_view end) {
  while (at < tokens.size() && text[tokens[at]] != end)
    at = is_among(text[tokens[at]], {"(", "{", "["}) ? after_group(text, tokens, at) : at + 1;
  return at;
}

std::size_t after_statement(const SourceText& text, Tokens tokens, std::size_t at) {
  if (at >= tokens.size()) return tokens.size();
  const std::string_view first = text[tokens[at]];
  if (first == "{") return after_group(text, tokens, at);
  if (!is_among(first, {"if", "for", "while", "switch"}))
    return std::min(find_outer(text, tokens, at, ";") + 1, tokens.size());
  const std::size_t head = after_group(text, tokens, find_outer(text, tokens, at, "("));
  const std::size_t end = after_statement(text, tokens, head);
  const bool has_else = first == "if" && end < tokens.size() && text[tokens[end]] == "else";
  return has_else ? after_statement(text, tokens, end + 1) : end;
}

/// What is inside the brackets that open at `open`.
Tokens inside(const SourceText& text, Tokens tokens, std::size_t open) {
  const std::size_t end = after_group(text, tokens, open);
  return end < open + 2 ? Tokens() : tokens.subspan(open + 1, end - open - 2);
}

bool is_false_on_cpu(const SourceText& text, Tokens condition) {
  if (condition.size() == 1) return text[condition.front()] == "false";
  if (has_any(text, condition, {"||", "or", "!", "not", "!=", "?"})) return false;
  return has_any(text, condition, {"=="}) ? has_any(text, condition, {"kCUDA"})
                                          : has_any(text, condition, {"is_cuda"});
}

bool is_failing_call(const SourceText& text, std::string_view name, Tokens arguments) {
  if (is_among(name, {"AT_ERROR", "C10_THROW_ERROR"})) return true;
  return is_among(name, {"TORCH_CHECK", "STD_TORCH_CHECK", "TORCH_INTERNAL_ASSERT", "AT_ASSERT",
                         "AT_ASSERTM", "AT_CHECK"}) &&
         is_false_on_cpu(text, arguments.first(find_outer(text, arguments, 0, ",")));
}

}  // namespace

std::size_t after_group(const SourceText& text, Tokens tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < tokens.size(); ++at) {
    if (tokens[at].kind != Token::Kind::kOther) continue;
    const std::string_view word = text[tokens[at]];
    if (is_among(word, {"(", "{", "["})) ++depth;
    if (is_among(word, {")", "}", "]"}) && --depth <= 0) return at + 1;
  }
  return tokens.size();
}

CpuPaths::CpuPaths(const Project& project) {
  for (const SourceFile& file : project.sources()) {
    if (file.is_library) continue;
    add_functions(file);
    for (const MacroDefinition& macro : file.directives.macros)
      bodies_[file.text[macro.name]].push_back({&file, file.text.tokens(macro.body)});
  }
}

void CpuPaths::add_functions(const SourceFile& file) {
  const SourceText& text = file.text;
  const Tokens tokens = text.tokens();
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (tokens[at].kind != Token::Kind::kIdentifier || text[tokens[at + 1]] != "(") continue;
    const std::size_t open = after_group(text, tokens, at + 1);
    const bool has_body = open < tokens.size() && text[tokens[open]] == "{";
    if (has_body) bodies_[text[tokens[at]]].push_back({&file, inside(text, tokens, open)});
    at = (has_body ? after_group(text, tokens, open) : open) - 1;
  }
}

bool CpuPaths::always_fails(std::string_view name) {
  const auto found = bodies_.find(name);
  if (found == bodies_.end()) return false;
  const auto [entry, is_new] = failing_.try_emplace(name, false);  // That ends a recursion.
  if (is_new) {
    entry->second = llvm::all_of(
        found->second, [&](const Body& body) { return always_fails(*body.file, body.tokens); });
  }
  return entry->second;
}

bool CpuPaths::always_fails(const SourceFile& file, Tokens body) {
  const SourceText& text = file.text;
  if (body.empty()) return false;
  const Branch* own_branch = file.directives.branch_at(body.front().span.begin);
  std::size_t end = body.size();
  for (std::size_t at = 0; at < end;) {
    const std::string_view word = text[body[at]];
    const bool is_call = at + 1 < end && text[body[at + 1]] == "(";
    if (word == "#" && body[at].starts_line) {
      do ++at;
      while (at < end && !body[at].starts_line);
    } else if (file.directives.branch_at(body[at].span.begin) != own_branch) {
      if (word == "return") return false;
      ++at;
    } else if (word == "if" && is_call && is_false_on_cpu(text, inside(text, body, at + 1))) {
      at = after_statement(text, body, after_group(text, body, at + 1));
    } else if (is_among(word, {"if", "for", "switch"}) || (word == "while" && is_call)) {
      const std::size_t next = after_statement(text, body, at);
      if (has_any(text, body.subspan(at, next - at), {"return"})) return false;
      at = next;
    } else if (is_among(word, {"?", "&&", "||"})) {
      at = find_outer(text, body, at, ";");
    } else if (is_among(word, {"try", "goto"}) ||
               (word == "=" && at + 1 < end && text[body[at + 1]] == "[")) {
      return false;  // A lambda that is kept may never be called.
    } else {
      if (word == "return") end = std::min(end, find_outer(text, body, at, ";"));
      if (word == "throw" || word == "<<<") return true;
      const bool is_foreign = (at > 0 && is_among(text[body[at - 1]], {".", "->"})) ||
                              (at > 1 && text[body[at - 1]] == "::" &&
                               is_among(text[body[at - 2]], {"at", "torch", "std"}));
      if (is_call && !is_foreign &&
          (is_failing_call(text, word, inside(text, body, at + 1)) || always_fails(word))) {
        return true;
      }
      ++at;
    }
  }
  return false;
}

}  // namespace opferry
