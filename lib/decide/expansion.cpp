#include "lib/decide/expansion.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "lib/base/codes.h"
#include "lib/decide/kept_layout.h"
#include "lib/source/brackets.h"
#include "matchers/api_name.h"

namespace opferry {
namespace {

// The names under which operands are passed into a lambda; see opferry/if_tensor.h.
constexpr const char* kSelf = "opferry_self";
constexpr const char* kOther = "opferry_other";

class Expander {
 public:
  Expander(const Rule& rule, const Use& use, const SourceFile& file)
      : rule_(rule), use_(use), file_(file), binding_(rule, use), parts_(rule.to->parts) {}

  std::variant<Rewrite, RewriteObstacle> run() {
    if (!use_.extent) return split_by_macro();
    if (std::optional<RewriteObstacle> obstacle = check_dropped()) return std::move(*obstacle);
    const Operand* first = sequenced_operand();
    if (first != nullptr) bound_[first] = first == binding_.self() ? kSelf : kOther;
    if ((first != nullptr && !first->span) || !fill_template() || !keep_naming_parameter())
      return split_by_macro();

    if (first != nullptr) {
      wrap(fmt::format("[&](auto&& {}) -> decltype(auto) {{ return ", bound_[first]), "; }(");
      pieces_.emplace_back(*first->span);
      write(")");
    } else if (is_expression() && (!rule_.to->is_postfix || rule_.to->has_bare_comma)) {
      wrap("(", ")");
    }
    const bool wraps = is_list() || use_.implicit;
    Rewrite rewrite = {*use_.extent, std::move(pieces_),
                       wraps ? Rewrite::Layer::kImplicit : Rewrite::Layer::kWritten};
    if (!keep_layout(rewrite, file_)) return split_by_macro();
    return rewrite;
  }

  std::optional<Rewrite> run_guarded() {
    const bool is_operator = use_.kind == UseKind::kOperator;
    const Operand* other =
        is_operator && !use_.arguments.empty() ? &use_.arguments.front() : nullptr;
    const std::string_view token = file_.text[use_.name];
    // `a = b` differs by value category, which the guard does not test.
    if (is_operator && (token == "=" || token == ")" || use_.sequence != Sequence::kAnyOrder))
      return std::nullopt;
    if (!use_.self->span || (other != nullptr && !other->span)) return std::nullopt;

    write(other == nullptr ? "OPFERRY_IF_TENSOR(" : "OPFERRY_IF_EITHER_TENSOR(");
    bind_in_macro_call(*use_.self, kSelf, use_.through_arrow);
    if (other != nullptr) bind_in_macro_call(*other, kOther, false);
    through_arrow_ = false;

    const bool hides_commas = use_.has_template_arguments || rule_.to->has_bare_comma;
    if (hides_commas) write("(");
    if (!fill_template()) return std::nullopt;
    write(hides_commas ? "), (" : ", ");
    if (!is_operator) {
      write(fmt::format("{}.{}", kSelf, use_.has_template_arguments ? "template " : ""));
      pieces_.emplace_back(Span{use_.name.begin, use_.extent->end});
    } else if (other == nullptr) {
      write(fmt::format("{}{}", token, kSelf));
    } else {
      write(token == "]" ? fmt::format("{}[{}]", kSelf, kOther)
                         : fmt::format("{} {} {}", kSelf, token, kOther));
    }
    write(hides_commas ? "))" : ")");
    return Rewrite{*use_.extent, std::move(pieces_)};
  }

 private:
  bool fill_template() {
    for (index_ = 0; index_ < parts_.size(); ++index_) {
      if (!parts_[index_].is_placeholder) {
        write(parts_[index_].text);
      } else if (!fill(parts_[index_].text)) {
        return false;
      }
    }
    return true;
  }

  /// In `t.m()`, where `m` is a macro's parameter, `m` must go on naming what is called.
  bool keep_naming_parameter() {
    const std::string name(unqualified(use_.names.front()));
    if (!use_.is_named_by_macro || file_.text[use_.name] == name) return true;
    for (auto piece = pieces_.begin(); piece != pieces_.end(); ++piece) {
      auto* text = std::get_if<std::string>(&*piece);
      if (text == nullptr) continue;
      for (const Token& token : tokenize(*text)) {
        if (text->compare(token.span.begin, token.span.size(), name) != 0) continue;
        const std::string rest = text->substr(token.span.end);
        text->resize(token.span.begin);
        pieces_.insert(piece + 1, {use_.name, rest});
        return true;
      }
    }
    return false;
  }

  void bind_in_macro_call(const Operand& operand, const char* name, bool dereference) {
    const bool has_comma = file_.text[*operand.span].find(',') != std::string_view::npos;
    write(fmt::format("{}{}", dereference ? "*" : "", has_comma ? "(" : ""));
    pieces_.emplace_back(*operand.span);
    write(has_comma ? "), " : ", ");
    bound_[&operand] = name;
  }

  /// Whether the template stands for an argument list.
  bool is_list() const {
    return use_.kind == UseKind::kConstructor || use_.kind == UseKind::kLaunch;
  }
  bool is_expression() const {
    return !is_list() && use_.kind != UseKind::kType && use_.kind != UseKind::kMacro;
  }

  bool uses(std::string_view placeholder) const {
    return llvm::is_contained(rule_.to->parts, Template::Part{std::string(placeholder), true});
  }

  std::optional<RewriteObstacle> check_dropped() const {
    for (const std::string& label : rule_.ignore) {
      const Operand* operand = binding_.operand(label);
      if (operand != nullptr && operand->has_side_effects) {
        return RewriteObstacle{
            codes::kSideEffect,
            fmt::format("the conversion drops '{}', which may have side effects", label),
            "evaluate that argument in a statement of its own"};
      }
    }
    // A rule without `params` cannot be checked for this when it is read.
    const bool has_arguments = llvm::any_of(binding_.arguments(), std::mem_fn(&Operand::written));
    if ((has_arguments && !rule_.params && !uses("args")) ||
        (use_.has_template_arguments && !uses("targs"))) {
      return RewriteObstacle{codes::kNoOverload,
                             fmt::format("rule '{}' has no place for these arguments", rule_.id),
                             "add a rule for this form with --rules"};
    }
    return std::nullopt;
  }

  const Operand* sequenced_operand() const {
    const bool keeps_receiver = parts_.size() > 1 && parts_[0] == Template::Part{"self", true};
    if (use_.sequence == Sequence::kSelfFirst && !keeps_receiver) return binding_.self();
    if (use_.sequence != Sequence::kArgumentFirst) return nullptr;
    const Operand* value = binding_.arguments().front();
    return llvm::is_contained(value->facts, "list") ? nullptr : value;
  }

  bool fill(const std::string& name) {
    const bool is_parameter = rule_.params && llvm::is_contained(*rule_.params, name);
    if (name == "name" && !is_parameter) {
      write(std::string(unqualified(use_.names.front())));
    } else if (name == "targs") {
      fill_template_arguments();
    } else if (name == "args") {
      const bool is_bound = !use_.arguments.empty() && bound_.contains(&use_.arguments.front());
      return is_bound ? fill_operand(use_.arguments.front(), false) : fill_argument_list();
    } else if (const Operand* operand = binding_.operand(name);
               operand != nullptr && operand->written) {
      return fill_operand(*operand, name == "self" && through_arrow_);
    } else if (const auto fallback = rule_.defaults.find(name); fallback != rule_.defaults.end()) {
      write(fallback->second);
    } else {
      return drop_comma(name != "self");
    }
    return true;
  }

  void fill_template_arguments() {
    if (use_.template_arguments) {
      pieces_.emplace_back(*use_.template_arguments);
    } else if (before().ends_with("<") && after().starts_with(">")) {
      std::get<std::string>(pieces_.back()).pop_back();
      parts_[index_ + 1].text.erase(0, 1);
    } else {
      drop_comma(false);
    }
  }

  bool fill_argument_list() {
    const std::optional<Span> list = binding_.argument_list();
    if (!list) return false;
    if (file_.text.tokens(*list).empty()) return drop_comma(false);
    pieces_.emplace_back(*list);
    return true;
  }

  bool fill_operand(const Operand& operand, bool dereference) {
    if (!operand.span) return false;
    if (dereference && after().starts_with(".")) {
      parts_[index_ + 1].text.replace(0, 1, "->");
      dereference = false;
    }
    const bool stands_free = is_in_argument_position();
    const bool needs_parentheses = !stands_free && (dereference || !operand.is_postfix);
    if (needs_parentheses) write("(");
    if (dereference) write("*");
    if (const auto bound = bound_.find(&operand); bound != bound_.end()) {
      write(bound->second);
    } else {
      pieces_.emplace_back(stands_free && !dereference ? unparenthesized(*operand.span)
                                                       : *operand.span);
    }
    if (needs_parentheses) write(")");
    return true;
  }

  /// `(a + b) * c` should not become `mul((add(a, b)), c)`.
  Span unparenthesized(Span span) const {
    const std::optional<ArgumentList> list = read_arguments(file_.text, span.begin);
    const bool is_redundant = list && list->inside.end + 1 == span.end &&
                              list->arguments.size() == 1 &&
                              !file_.text[list->arguments[0]].starts_with('{');
    return is_redundant ? list->arguments[0] : span;
  }

  bool is_in_argument_position() const {
    const llvm::StringRef left = before().rtrim();
    const llvm::StringRef right = after().ltrim();
    return (left.empty() ? is_list() : llvm::is_contained({'(', '{', ','}, left.back())) &&
           (right.empty() ? is_list() : llvm::is_contained({')', '}', ','}, right.front()));
  }

  /// Removes the comma of a placeholder that stands for nothing. Fails for an omitted argument
  /// that others follow, since they would move into its place.
  bool drop_comma(bool must_be_last) {
    if (must_be_last && after().ltrim().starts_with(",") && later_placeholder_is_filled())
      return false;
    if (const llvm::StringRef left = before().rtrim(); left.ends_with(",")) {
      std::get<std::string>(pieces_.back()).resize(left.size() - 1);
    } else if (llvm::StringRef right = after().ltrim(); right.consume_front(",")) {
      parts_[index_ + 1].text = right.ltrim().str();
    }
    return true;
  }

  bool later_placeholder_is_filled() const {
    if (after().trim() != "," || index_ + 2 >= parts_.size()) return true;
    const Operand* next = binding_.operand(parts_[index_ + 2].text);
    return (next != nullptr && next->written) || rule_.defaults.contains(parts_[index_ + 2].text);
  }

  /// The text on either side of the current placeholder.
  llvm::StringRef before() const {
    const std::string* text = pieces_.empty() ? nullptr : std::get_if<std::string>(&pieces_.back());
    return text == nullptr ? llvm::StringRef() : *text;
  }
  llvm::StringRef after() const {
    const bool has_text = index_ + 1 < parts_.size() && !parts_[index_ + 1].is_placeholder;
    return has_text ? parts_[index_ + 1].text : llvm::StringRef();
  }

  void write(const std::string& text) {
    if (pieces_.empty() || !std::holds_alternative<std::string>(pieces_.back())) {
      pieces_.emplace_back(std::string());
    }
    std::get<std::string>(pieces_.back()) += text;
  }

  void wrap(const std::string& open, const std::string& close) {
    pieces_.insert(pieces_.begin(), open);
    write(close);
  }

  const Rule& rule_;
  const Use& use_;
  const SourceFile& file_;
  BoundUse binding_;
  std::vector<Template::Part> parts_;
  std::map<const Operand*, const char*> bound_;  ///< Operands that go by a name.
  bool through_arrow_ = use_.through_arrow;
  std::size_t index_ = 0;
  std::vector<Rewrite::Piece> pieces_;
};

}  // namespace

RewriteObstacle split_by_macro() {
  return {codes::kSplitByMacro, "the preprocessor puts this use together from several places",
          "write the whole expression in one macro body, or outside of macros and #if"};
}

std::variant<Rewrite, RewriteObstacle> expand(const Rule& rule, const Use& use,
                                              const SourceFile& file) {
  return Expander(rule, use, file).run();
}

std::optional<Rewrite> expand_guarded(const Rule& rule, const Use& use, const SourceFile& file) {
  const bool is_on_tensor = (use.kind == UseKind::kMethod || use.kind == UseKind::kOperator) &&
                            use.self && llvm::any_of(use.names, [](const std::string& name) {
                              return name.starts_with("at::Tensor::");
                            });
  return is_on_tensor && !use.is_named_by_macro ? Expander(rule, use, file).run_guarded()
                                                : std::nullopt;
}

}  // namespace opferry
