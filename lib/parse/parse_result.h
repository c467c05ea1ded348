#pragma once

// What goes into a parse and what comes out, as plain data that crosses processes and is cached.

#include <set>
#include <string>
#include <vector>

#include "lib/cache/stamps.h"
#include "lib/source/directives.h"
#include "matchers/matchers.h"

namespace opferry {

/// One way to parse one file.
struct Configuration {
  FileId file = 0;
  Conditions forced;     ///< The #if conditions that are made true or false.
  std::string probe;     ///< Code that is appended to the file.
  bool is_port = false;  ///< Whether some of its code is the target's already.
  unsigned variant = 0;  ///< Which of the build's ways to compile the file; see Build::flags_for.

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
  std::string missing_header;  ///< As it is written, if that is the problem.
};

/// The names of functions whose declarations nvcc would have taken another way.
struct DialectClues {
  std::vector<Position> late_statics;  ///< `static`, after a declaration that is not.
  std::vector<Position> wrong_side;    ///< For the device and called from the host, or the reverse.
};

struct ParseResult {
  Matches matches;
  std::vector<ParseProblem> problems;
  std::set<FileId> entered;
  std::set<Position> active_branches;  ///< By the start of their bodies.
  std::set<Position> expanded_macros;  ///< By the names in their definitions.
  FileStamps read;                     ///< What Clang looked for on the disk.
  std::int64_t milliseconds = 0;       ///< Of processor time. A result from the cache took none.
};

}  // namespace opferry
