#pragma once

// The three-way merge of whole trees: for each file, which steps to take and what to record.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lib/merge/port.h"

namespace opferry {

struct TreeMerge {
  Record record;
  std::vector<Step> steps;
  std::vector<FileOutcome> outcomes;
  std::vector<Finding> conflicts;
  std::vector<std::string> notes;
  /// What the port will hold for each file of the output that its owner edited or deleted.
  std::map<fs::path, std::optional<std::string>> edited;
};

struct Incoming {
  Tree output;
  std::set<fs::path> deleted;   ///< Recorded files that upstream has no more.
  std::set<fs::path> opaque;    ///< Files of which the record is to keep only a digest.
  std::set<fs::path> restored;  ///< Files that are to lose their edits.
};

/// Throws Error.
TreeMerge merge_trees(const Port& port, const Incoming& incoming);

}  // namespace opferry
