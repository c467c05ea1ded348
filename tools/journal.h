#pragma once

// A run notes what it is about to do, so that after a kill the next one can finish it.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace opferry::cli {

/// Paths are from the root, and `before` and `after` are fingerprints.
struct Move {
  std::filesystem::path path;
  std::filesystem::path draft;  ///< Holds the new file; or, for a moment, the old one.
  std::string before;
  std::string after;  ///< Empty for a removal.
};

struct JournalStep {
  std::vector<Move> moves;
  std::vector<std::filesystem::path> entries;  ///< As in Step.
};

using Journal = std::vector<JournalStep>;

std::string format_journal(const Journal& journal);

/// Empty if the text is cut short, or names a path that opferry would not write to.
Journal parse_journal(std::string_view text);

}  // namespace opferry::cli
