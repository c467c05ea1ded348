#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lib/parse/header_cache.h"
#include "lib/parse/project_flags.h"
#include "lib/project/project.h"
#include "lib/support/bundle.h"
#include "matchers/matchers.h"

namespace opferry {

class RuleTable;

/// One way to parse one file.
struct Configuration {
  FileId file = 0;
  Conditions forced;  ///< The #if conditions that are made true or false.
  std::string probe;  ///< Code that is appended to the file.

  auto operator<=>(const Configuration&) const = default;
};

struct Position {
  FileId file = 0;
  std::uint32_t offset = 0;

  auto operator<=>(const Position&) const = default;
};

/// Something that kept part of a file from being analysed.
struct ParseProblem {
  Position position;
  std::string code;
  std::string message;
  std::string hint;
};

struct ParseResult {
  Matches matches;
  std::vector<ParseProblem> problems;
  std::set<FileId> entered;
  std::set<Position> active_branches;  ///< By the start of their bodies.
  std::set<Position> expanded_macros;  ///< By the names in their definitions.
};

/// Runs Clang and the matchers over the project's files.
class Parser {
 public:
  Parser(const Options& options, const Project& project, const RuleTable& rules,
         const Target& target, const FileMap& runtime);

  /// Safe to call from several threads.
  ParseResult parse(const Configuration& configuration);

 private:
  std::vector<std::string> command(const Configuration& configuration, Language language) const;
  ParseResult run(const Configuration& configuration, Language language,
                  const fs::path& precompiled, bool& names_clash) const;

  const Project& project_;
  const RuleTable& rules_;
  /// The runtime, which partly converted files include, and stand-ins for removed headers.
  FileMap virtual_headers_;
  Toolchain toolchain_;
  ProjectFlags flags_;
  HeaderCache cache_;
};

}  // namespace opferry
