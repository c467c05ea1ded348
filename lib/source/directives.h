#pragma once

// The preprocessor shows one branch. This shows them all, from the tokens alone.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/source/source_text.h"

namespace opferry {

/// Truth values by condition. Conditions are normalised, so that `#ifndef X` and
/// `#if !defined(X)` both test "defined X".
using Conditions = std::map<std::string, bool>;

/// One arm of an #if group.
struct Branch {
  Span directive;
  Span body;
  std::string condition;  ///< Empty for #else.
  bool negated = false;
  bool opens_group = false;
  /// What must hold for the body to be compiled, enclosing groups included.
  Conditions requirements;

  /// Under `#if 0`, or after `#if 1`: as good as a comment.
  bool is_dead() const;
};

/// A header's name in a directive.
struct Include {
  enum class Form : std::uint8_t {
    kInclude,
    kProbe,       ///< `__has_include(<a.h>)`
    kMacroValue,  ///< `#define HEADER <a.h>`, for an `#include HEADER` somewhere
  };

  Form form = Form::kInclude;
  Span directive;
  Span name;  ///< With its quotes or angle brackets.
  std::string header;
  bool angled = false;
  bool at_file_scope = false;
};

struct MacroDefinition {
  Span directive;
  Span name;
  Span body;
  std::optional<std::vector<std::string>> parameters;  ///< Absent for an object-like macro.
};

/// The preprocessor's directives as written, active or not. An include guard is no branch.
struct Directives {
  std::vector<Span> all;
  std::vector<Branch> branches;  ///< In order, so an enclosing branch comes first.
  std::vector<Include> includes;
  std::vector<MacroDefinition> macros;
  std::vector<Span> pragmas;
  /// Where the file's own content starts: after opening comments, its guard and `#pragma once`.
  std::uint32_t content_begin = 0;

  /// The innermost branch that holds `offset`.
  const Branch* branch_at(std::uint32_t offset) const;
  Conditions requirements_at(std::uint32_t offset) const;

  bool in_directive(std::uint32_t offset) const;
};

Directives scan_directives(const SourceText& text);

}  // namespace opferry
