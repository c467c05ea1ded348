#pragma once

// Where a use meets the rule tables. Nothing is edited yet: another view of it may disagree.

#include <optional>
#include <string>
#include <vector>

#include "lib/decide/expansion.h"
#include "lib/discover/project.h"
#include "lib/rules/rule_table.h"

namespace opferry {

/// What is to become of one use.
struct Decision {
  UseKind kind = UseKind::kFunction;
  Certainty certainty = Certainty::kResolved;
  bool implicit = false;
  FileId file = 0;
  Span name;
  Span qualified_name;
  Span whole;  ///< The use's full text where that is known, else its name.

  std::string api;
  const Rule* rule = nullptr;
  Status status = Status::kConverted;
  std::string code;
  std::string message;
  std::string hint;

  std::optional<Rewrite> rewrite;
  std::optional<Rewrite> guarded;  ///< Instead, should other types share this text.
  std::vector<std::string> includes;

  void refuse(RewriteObstacle obstacle);

  /// The text that its finding points at.
  Span reported() const { return kind == UseKind::kOperator ? name : qualified_name; }
  bool replaces_header() const {
    return kind == UseKind::kHeader && status < Status::kUnsupported && rule->to;
  }
  /// Whether the source must change, be it here or by hand.
  bool needs_work() const { return rewrite || replaces_header() || status >= Status::kUnsupported; }
};

/// Applies the first rule that fits. Returns nothing for what turns out to be no use of PyTorch.
std::optional<Decision> decide(const Use& use, const SourceFile& file, const RuleTable& rules);

}  // namespace opferry
