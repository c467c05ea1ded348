#include "lib/source/directives.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace opferry {
namespace {

using Tokens = std::span<const Token>;

bool is_header_name(llvm::StringRef text) {
  static const llvm::Regex kName(R"(^[<"][[:alnum:]_./+-]+\.(h|hh|hpp|hxx|cuh|inl)[>"]$)");
  return text.contains('.') && kName.match(text);
}

class Scanner {
 public:
  explicit Scanner(const SourceText& text) : text_(text) {}

  Directives scan() {
    const Tokens tokens = text_.tokens();
    for (std::size_t begin = 0, end = 0; begin < tokens.size(); begin = end) {
      end = begin + 1;
      while (end < tokens.size() && !tokens[end].starts_line) ++end;
      scan_line(tokens.subspan(begin, end - begin));
    }
    find_content();
    return std::move(result_);
  }

 private:
  struct Group {
    std::size_t branch = 0;  ///< The current one.
    Conditions remaining;    ///< What holds if no branch so far is taken.
    int brace_depth = 0;
  };

  void scan_line(Tokens line) {
    if (text_[line.front()] != "#") {
      for (const Token& token : line) {
        if (text_[token] == "{") ++brace_depth_;
        if (text_[token] == "}") --brace_depth_;
      }
      return;
    }
    const Span directive = {line.front().span.begin, line.back().span.end};
    result_.all.push_back(directive);
    if (line.size() < 2) return;
    const std::string_view keyword = text_[line[1]];
    const Tokens rest = line.subspan(2);
    if (keyword == "include" && !rest.empty())
      add_include(Include::Form::kInclude, directive, rest.front());
    if (keyword == "define" && !rest.empty()) add_macro(directive, rest);
    for (std::size_t i = 2; i < rest.size(); ++i) {
      if (text_[rest[i - 1]] != "(") continue;
      // In a condition, the project may have wrapped __has_include in a macro of its own.
      const bool is_condition = keyword == "if" || keyword == "elif";
      const std::string_view operand = text_[Span{rest[i].span.begin, directive.end}];
      if (text_[rest[i - 2]].starts_with("__has_include") ||
          (is_condition && is_header_name(llvm::StringRef(operand).split(')').first.rtrim()))) {
        add_include(Include::Form::kProbe, directive, rest[i]);
      }
    }
    if (keyword == "pragma") result_.pragmas.push_back(directive);
    if (keyword.starts_with("if")) {
      groups_.push_back({.remaining = groups_.empty() ? Conditions() : current().requirements,
                         .brace_depth = brace_depth_});
      open_branch(directive, keyword, rest);
    } else if (!groups_.empty() && (keyword.starts_with("el") || keyword == "endif")) {
      current().body.end = std::max(current().body.begin, directive.begin);
      if (keyword == "endif") return groups_.pop_back();
      brace_depth_ = groups_.back().brace_depth;
      open_branch(directive, keyword, rest);
    }
  }

  Branch& current() { return result_.branches[groups_.back().branch]; }

  void open_branch(Span directive, std::string_view keyword, Tokens test) {
    Group& group = groups_.back();
    Branch branch = {.directive = directive,
                     .body = {text_.next_line(directive.end), text_.whole().end},
                     .opens_group = keyword.starts_with("if"),
                     .requirements = group.remaining};
    if (keyword != "else") {
      read_condition(branch, keyword, test);
      branch.requirements[branch.condition] = !branch.negated;
      group.remaining[branch.condition] = branch.negated;
    }
    group.branch = result_.branches.size();
    result_.branches.push_back(std::move(branch));
  }

  void read_condition(Branch& branch, std::string_view keyword, Tokens test) const {
    std::vector<llvm::StringRef> words;
    if (keyword.ends_with("def")) words.emplace_back("defined");
    branch.negated = keyword.ends_with("ndef");
    for (const Token& token : test) words.emplace_back(text_[token]);

    std::vector<llvm::StringRef> bare = words;
    std::erase_if(bare, [](llvm::StringRef word) { return word == "(" || word == ")"; });
    if (!bare.empty() && bare.front() == "!") bare.erase(bare.begin());
    if (bare.size() == 1 || (bare.size() == 2 && bare.front() == "defined")) {
      branch.negated ^= llvm::is_contained(words, "!");
      words = bare;
    }
    branch.condition = llvm::join(words, " ");
  }

  void add_include(Include::Form form, Span directive, const Token& first) {
    const char open = text_[first].front();
    if (open != '<' && open != '"') return;
    const std::uint32_t begin = first.span.begin;
    const std::size_t close = text_.bytes().find(open == '<' ? '>' : '"', begin + 1);
    if (close >= text_.line(begin).end) return;
    const auto end = static_cast<std::uint32_t>(close);
    result_.includes.push_back({.form = form,
                                .directive = directive,
                                .name = {begin, end + 1},
                                .header = std::string(text_[Span{begin + 1, end}]),
                                .angled = open == '<',
                                .at_file_scope = brace_depth_ <= 0});
  }

  void add_macro(Span directive, Tokens rest) {
    const Span name = rest.front().span;
    MacroDefinition macro = {
        .directive = directive, .name = name, .body = {name.end, directive.end}};
    if (rest.size() > 1 && text_[rest[1]] == "(" && rest[1].span.begin == name.end) {
      macro.parameters.emplace();
      for (const Token& token : rest.subspan(2)) {
        macro.body.begin = token.span.end;
        if (text_[token] == ")") break;
        if (text_[token] != ",") macro.parameters->emplace_back(text_[token]);
      }
    }
    if (!macro.parameters && rest.size() > 1 &&
        is_header_name(text_[Span{rest[1].span.begin, directive.end}])) {
      add_include(Include::Form::kMacroValue, directive, rest[1]);
    }
    result_.macros.push_back(std::move(macro));
  }

  /// The definition in `#ifndef X`, `#define X` ... `#endif`, if that encloses the whole file.
  const MacroDefinition* guard_definition() const {
    if (result_.branches.empty() || result_.macros.empty()) return nullptr;
    const Branch& branch = result_.branches.front();
    const MacroDefinition& macro = result_.macros.front();
    const auto is_code = [&](const Token& token) {
      return !result_.in_directive(token.span.begin);
    };
    const bool is_guard =
        branch.negated && branch.condition == "defined " + std::string(text_[macro.name]) &&
        branch.body.contains(macro.directive) && branch.body.end == result_.all.back().begin &&
        std::ranges::none_of(text_.tokens({0, macro.directive.begin}), is_code);
    return is_guard ? &macro : nullptr;
  }

  void find_content() {
    std::uint32_t& begin = result_.content_begin;
    begin = text_.tokens().empty() ? text_.whole().end : text_.tokens().front().span.begin;
    if (const Span line = text_.line(begin); text_.comments({line.begin, begin}).empty() &&
                                             text_[Span{line.begin, begin}].find("*/") == npos) {
      begin = std::min(begin, line.begin);
    }
    if (const MacroDefinition* guard = guard_definition()) {
      begin = text_.next_line(guard->directive.end);
      const std::string condition = result_.branches.front().condition;
      result_.branches.erase(result_.branches.begin());
      for (Branch& branch : result_.branches) branch.requirements.erase(condition);
    }
    for (const Span pragma : result_.pragmas) {
      if (text_[pragma].ends_with("once") &&
          text_.tokens({begin, std::max(begin, pragma.begin)}).empty()) {
        begin = std::max(begin, text_.next_line(pragma.end));
      }
    }
  }

  static constexpr std::size_t npos = std::string_view::npos;
  const SourceText& text_;
  Directives result_;
  std::vector<Group> groups_;
  int brace_depth_ = 0;
};

}  // namespace

bool Branch::is_dead() const {
  return std::ranges::any_of(requirements, [](const auto& requirement) {
    const auto& [tested, wanted] = requirement;
    return wanted ? tested == "0" || tested == "false" : tested == "1" || tested == "true";
  });
}

const Branch* Directives::branch_at(std::uint32_t offset) const {
  const auto after = std::partition_point(branches.begin(), branches.end(),
                                          [&](const Branch& b) { return b.body.begin <= offset; });
  for (auto branch = after; branch != branches.begin();) {
    if ((--branch)->body.contains(offset)) return &*branch;
  }
  return nullptr;
}

Conditions Directives::requirements_at(std::uint32_t offset) const {
  const Branch* branch = branch_at(offset);
  return branch == nullptr ? Conditions() : branch->requirements;
}

bool Directives::in_directive(std::uint32_t offset) const {
  const auto next = std::partition_point(all.begin(), all.end(),
                                         [&](Span directive) { return directive.end <= offset; });
  return next != all.end() && next->contains(offset);
}

Directives scan_directives(const SourceText& text) { return Scanner(text).scan(); }

}  // namespace opferry
