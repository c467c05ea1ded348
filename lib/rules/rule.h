#pragma once

// A mapping is data, so that a new one is a row of YAML and no C++.

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lib/rules/template.h"
#include "matchers/use.h"
#include "opferry/finding.h"

namespace opferry {

/// One row of a rule table; docs/rules.md describes each key.
struct Rule {
  struct Subject {
    std::optional<UseKind> kind;  ///< Absent for `api`, which matches every kind.
    std::string name;
  };
  /// What a row about Python has in place of `subjects` and `to`.
  struct Python {
    std::vector<std::pair<std::string, std::string>> subjects;  ///< Each key, with a dotted name.
    std::string to;
    bool is_add_on = false;
  };
  /// Facts by parameter.
  using Facts = std::map<std::string, std::vector<std::string>>;

  std::string id;
  std::vector<Subject> subjects;
  bool external = false;
  Python python;

  std::optional<std::vector<std::string>> params;
  std::vector<std::string> overloads;
  Facts when;
  Facts unless;

  std::optional<Template> to;
  std::string scope;
  std::map<std::string, std::string> defaults;
  std::vector<std::string> ignore;
  std::vector<std::string> includes;
  std::string unsupported;
  std::string caveat;
  std::string hint;

  std::string origin;  ///< file:line
  std::string yaml;
  bool is_users = false;  ///< And not built in.

  bool has_subject(UseKind kind) const;
  bool is_python() const { return !python.subjects.empty(); }
  Status status() const;
};

/// A use as a rule sees it: where the rule also names a method, a function's first argument is
/// the receiver.
class BoundUse {
 public:
  BoundUse(const Rule& rule, const Use& use);

  bool fits() const;

  const Operand* self() const { return self_; }
  const std::vector<const Operand*>& arguments() const { return arguments_; }
  /// The operand that the rule calls `label`: "self", or one of its `params`.
  const Operand* operand(const std::string& label) const;
  /// The written arguments after the receiver.
  std::optional<Span> argument_list() const;
  /// The parameter types, as `overloads` spells them.
  std::string overload() const;

 private:
  bool has_fact(const std::string& label, const std::vector<std::string>& any_of) const;

  const Rule& rule_;
  const Use& use_;
  bool shifted_;
  const Operand* self_ = nullptr;
  std::vector<const Operand*> arguments_;
};

}  // namespace opferry
