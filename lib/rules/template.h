#pragma once

// A rule's text is parsed once, when it is loaded, so that a mistake shows before any edit.

#include <string>
#include <string_view>
#include <vector>

namespace opferry {

/// The `to` of a rule: text with `$placeholders`.
struct Template {
  struct Part {
    std::string text;  ///< For a placeholder, its name.
    bool is_placeholder = false;

    bool operator==(const Part&) const = default;
  };

  /// Throws Error for a stray `$` or unbalanced brackets.
  static Template parse(std::string_view source);

  /// The text of a template that has no placeholders.
  std::string literal() const { return parts.empty() ? "" : parts.front().text; }

  std::vector<Part> parts;
  /// Whether the result is a name, call or member access, and so needs no parentheses.
  bool is_postfix = true;
  /// Whether it has a comma outside parentheses, which would split a macro's argument.
  bool has_bare_comma = false;
};

}  // namespace opferry
