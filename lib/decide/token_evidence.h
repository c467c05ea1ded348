#pragma once

// What the tokens alone suggest. These never decide an edit: only what is worth parsing, and
// whether code that could not be parsed deserves a finding.

#include "lib/discover/project.h"
#include "lib/rules/rule_table.h"

namespace opferry {

/// Whether `token` opens a name such as `at::Tensor`.
bool starts_torch_name(const SourceText& text, const Token& token);

/// Whether `span` has a name, macro, header or launch that needs converting.
bool mentions_torch(const SourceFile& file, Span span, const RuleTable& rules);

/// Whether `token` calls a member that, on a tensor, would need converting.
bool is_tensor_method(const SourceText& text, const Token& token, const RuleTable& rules);
bool calls_tensor_method(const SourceFile& file, Span span, const RuleTable& rules);

/// Whether `span` has the name of a variable that the file declares as a tensor.
bool names_a_tensor(const SourceFile& file, Span span);

/// Any of the above.
bool may_use_torch(const SourceFile& file, Span span, const RuleTable& rules);

}  // namespace opferry
