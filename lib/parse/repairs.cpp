#include "lib/parse/repairs.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "lib/base/codes.h"

namespace opferry {
namespace {

class Repairer {
 public:
  Repairer(const UnitSources& project, const ParseAttempt& attempt, Invocation& invocation)
      : project_(project), invocation_(invocation) {
    for (const Use& use : attempt.result.matches.uses) resolved_.insert({use.file, use.name.begin});
    for (const auto [file, offset] : attempt.result.matches.foreign_tokens)
      resolved_.insert({file, offset});
  }

  /// nvcc lets a function be `static` after a declaration that is not.
  void drop_static(Position function) { replace_specifier(function, "static", "      "); }

  /// With --expt-relaxed-constexpr, which PyTorch passes, either side may call what is constexpr.
  void put_on_both_sides(Position function) {
    if (const auto macro = macro_for("constexpr", "__host__ __device__"))
      replace_specifier(function, "constexpr", *macro);
  }

  /// A macro may say `__device__` only under `__CUDA_ARCH__`, since nvcc does not look into kernels
  /// on its host pass. Clang does, so the definition in use is renamed and stands behind another.
  void put_macros_on_both_sides(const ParseResult& result) {
    for (const FileId file : result.entered) {
      const SourceText& text = project_[file].text;
      const std::vector<MacroDefinition>& macros = project_[file].directives.macros;
      const auto says_device = [&](const MacroDefinition& macro) {
        return text[macro.body].find("__device__") != std::string_view::npos;
      };
      for (const MacroDefinition& used : macros) {
        const auto is_for_device = [&](const MacroDefinition& other) {
          return says_device(other) && text[other.name] == text[used.name];
        };
        if (used.parameters || says_device(used) ||
            !result.expanded_macros.contains({file, used.name.begin}) ||
            llvm::none_of(macros, is_for_device)) {
          continue;
        }
        const std::string renamed = std::string(text[used.name]).replace(0, 1, "$");
        invocation_.command.push_back(
            fmt::format("-D{}=__host__ __device__ {}", text[used.name], renamed));
        overwrite(file, used.name, renamed);
      }
    }
  }

  /// nvcc reads `Box<N>::fill<M>(p)` once it knows N, and so needs no `template` before `fill`.
  /// There is no room for that word, so a macro of the name's length supplies both.
  void mark_templates(FileId file, Span span, std::set<std::string_view>& other_words) {
    const SourceText& text = project_[file].text;
    const std::span<const Token> tokens = text.tokens(span);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const std::string_view name = text[tokens[i]];
      if (tokens[i].kind != Token::Kind::kIdentifier) continue;
      other_words.insert(name);
      if (i == 0 || !llvm::is_contained({"::", ".", "->"}, text[tokens[i - 1]]) ||
          resolved_.contains({file, tokens[i].span.begin}) ||
          !has_template_arguments(text, tokens.subspan(i + 1))) {
        continue;
      }
      if (const std::optional<std::string> macro = macro_for(name, "template"))
        overwrite(file, tokens[i].span, *macro);
    }
  }

  bool has_changed() const { return has_changed_; }

 private:
  /// Whether `tokens` start with `<...>(` or `<...>::`, which is seldom a comparison.
  static bool has_template_arguments(const SourceText& text, std::span<const Token> tokens) {
    std::ptrdiff_t angles = 0;
    int parentheses = 0;
    for (std::size_t i = 0; i + 1 < tokens.size() && parentheses >= 0; ++i) {
      const std::string_view word = text[tokens[i]];
      parentheses += static_cast<int>(word == "(") - static_cast<int>(word == ")");
      if (parentheses == 0 && word == "<") ++angles;
      if (parentheses == 0 && llvm::is_contained({">", ">>", ">>>"}, word))
        angles -= std::ssize(word);
      if (word == ";" || (angles == 0 && i == 0)) return false;
      if (angles <= 0) return llvm::is_contained({"(", "::"}, text[tokens[i + 1]]);
    }
    return false;
  }

  void replace_specifier(Position function, std::string_view specifier, const std::string& word) {
    const SourceText& text = project_[function.file].text;
    for (const Token& token : llvm::reverse(text.tokens({0, function.offset}))) {
      if (text[token] == ";" || text[token] == "}") return;
      if (text[token] == specifier) return overwrite(function.file, token.span, word);
    }
  }

  /// A macro as long as `name`, which stands for `before` and `name`.
  std::optional<std::string> macro_for(std::string_view name, std::string_view before) {
    std::vector<std::string>& command = invocation_.command;
    for (std::size_t i = 0; i < name.size(); ++i) {
      std::string macro = std::string(name).replace(i, 1, "$");
      const std::string prefix = fmt::format("-D{}=", macro);
      const std::string flag = fmt::format("{}{} {}", prefix, before, name);
      const auto taken =
          llvm::find_if(command, [&](const std::string& word) { return word.starts_with(prefix); });
      if (taken != command.end() && *taken != flag) continue;
      if (taken == command.end()) command.push_back(flag);
      return macro;
    }
    return std::nullopt;
  }

  void overwrite(FileId file, Span span, const std::string& word) {
    const auto text = invocation_.remapped.find(project_[file].location);
    if (text == invocation_.remapped.end() ||
        text->second.compare(span.begin, word.size(), word) == 0) {
      return;
    }
    text->second.replace(span.begin, word.size(), word);
    has_changed_ = true;
  }

  const UnitSources& project_;
  Invocation& invocation_;
  std::set<Position> resolved_;  ///< Names that Clang understood as they are.
  bool has_changed_ = false;
};

/// From the start of the line at `offset` to the end of the statement there.
Span statement_at(const SourceText& text, std::uint32_t offset) {
  const Span line = text.line(std::min(offset, text.whole().end));
  const std::size_t semicolon = text.bytes().find(';', offset);
  return {line.begin,
          semicolon == std::string::npos ? line.end : static_cast<std::uint32_t>(semicolon + 1)};
}

}  // namespace

bool repair_for_clang(const UnitSources& project, const ParseAttempt& attempt,
                      Invocation& invocation) {
  const ParseResult& result = attempt.result;
  if (attempt.clues.late_statics.empty() && result.problems.empty()) return false;
  // With a header missing, errors say nothing about the dialect.
  if (llvm::any_of(result.problems, [](const auto& p) { return p.code == codes::kMissingHeader; }))
    return false;
  Repairer repairer(project, attempt, invocation);
  for (const Position name : attempt.clues.late_statics) repairer.drop_static(name);
  for (const Position name : attempt.clues.wrong_side) repairer.put_on_both_sides(name);
  if (!attempt.clues.wrong_side.empty()) repairer.put_macros_on_both_sides(result);

  std::set<std::string_view> words;
  for (const ParseProblem& problem : result.problems) {
    const auto [file, offset] = problem.position;
    repairer.mark_templates(file, statement_at(project[file].text, offset), words);
  }
  // An error in a macro is reported where that is called.
  for (std::size_t known = 0; std::exchange(known, words.size()) != words.size();) {
    for (const FileId file : result.entered) {
      for (const MacroDefinition& macro : project[file].directives.macros) {
        if (words.contains(project[file].text[macro.name]))
          repairer.mark_templates(file, macro.body, words);
      }
    }
  }
  return repairer.has_changed();
}

}  // namespace opferry
