#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "lib/rules/target.h"
#include "lib/support/bundle.h"

namespace opferry {

/// The files that converted code may need, by their paths in the output's runtime folder.
class Runtime {
 public:
  Runtime(const Target& target, const fs::path& data_dir);

  const FileMap& files() const { return files_; }

  /// `header` and all that it is sure to include.
  std::set<std::string> provided_by(const std::string& header) const {
    return closure(header, false);
  }
  /// One of the runtime's files, and all that it may need.
  std::set<std::string> needed_by_file(const std::string& file) const {
    return closure(file, true);
  }
  /// All that a source with this text may include.
  std::set<std::string> needed_by_source(const std::string& text) const;

 private:
  struct Edge {
    std::string file;
    bool conditional;  ///< Or not included at all, and only copied along.
  };

  std::vector<Edge> read_edges(const std::string& file) const;
  std::set<std::string> closure(const std::string& start, bool follow_conditional) const;

  FileMap files_;
  // Read when first asked for, since a run uses few of the files.
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::vector<Edge>> edges_;
};

}  // namespace opferry
