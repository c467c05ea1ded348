#pragma once

// The matchers as the parse stage sees them.

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "matchers/use.h"

namespace clang {
class ASTConsumer;
class Preprocessor;
}  // namespace clang

namespace opferry {

/// What the matchers need to know of the world outside the translation unit.
struct MatchScope {
  std::function<std::optional<FileId>(std::string_view path)> project_file;
  std::function<bool(std::string_view path)> is_torch_file;
  /// Whether a rule names this declaration of another library.
  std::function<bool(UseKind, const std::string& name)> wants_external;
  /// Whether other configurations may give this macro another body.
  std::function<bool(std::string_view name)> has_several_definitions;
};

struct Matches {
  std::vector<Use> uses;
  std::set<ForeignToken> foreign_tokens;
};

/// Hooks into `preprocessor` and returns the consumer that fills `matches`. Only the project's
/// declarations are searched, and function bodies of other files are not even parsed.
std::unique_ptr<clang::ASTConsumer> make_matching_consumer(clang::Preprocessor& preprocessor,
                                                           const MatchScope& scope,
                                                           Matches& matches);

}  // namespace opferry
