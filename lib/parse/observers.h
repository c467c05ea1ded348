#pragma once

// Watches Clang to learn which parts of the project a parse did and did not cover.

#include <clang/Basic/Diagnostic.h>

#include <functional>
#include <memory>
#include <set>

#include "lib/parse/parse_result.h"
#include "lib/parse/unit_sources.h"

namespace clang {
class PPCallbacks;
}

namespace opferry {

/// The place in the project, if any, of a location in a file.
using Locator =
    std::function<std::optional<Position>(const clang::SourceManager&, clang::SourceLocation)>;

Locator make_locator(const UnitSources& project);

/// Turns errors into problems at the places in the project that caused them.
class ProblemCollector : public clang::DiagnosticConsumer {
 public:
  ProblemCollector(Locator locate, std::vector<ParseProblem>& problems)
      : locate_(std::move(locate)), problems_(problems) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override;

  /// Whether an error may come from names that only the shared header made visible.
  bool names_clash() const { return names_clash_; }
  bool may_lack_layers() const { return may_lack_layers_; }
  const DialectClues& clues() const { return clues_; }
  /// The first error that did not arise in one of the project's files.
  const std::string& first_elsewhere() const { return first_elsewhere_; }

 private:
  void note_clue(const clang::Diagnostic& diagnostic);

  Locator locate_;
  std::vector<ParseProblem>& problems_;
  /// The last error, if it is outside the project: its notes may yet lead back there.
  std::optional<ParseProblem> unplaced_;
  bool names_clash_ = false;
  bool may_lack_layers_ = false;
  std::set<clang::FileID> searched_;  ///< For that. One header may have thousands of errors.
  DialectClues clues_;
  std::string first_elsewhere_;
};

/// Callbacks that fill in the files entered, branches taken and macros expanded.
std::unique_ptr<clang::PPCallbacks> make_coverage_callbacks(const clang::SourceManager& sources,
                                                            Locator locate,
                                                            const UnitSources& project,
                                                            const MatchScope& scope,
                                                            ParseResult& result);

}  // namespace opferry
