#pragma once

// The runtime is kept in layers by job, but converted code sees it as one folder.

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "lib/base/shipped_files.h"
#include "lib/target/target.h"

namespace opferry {

/// The files that converted code may need, by their paths in the output's runtime folder.
class RuntimeFiles {
 public:
  struct Inclusion {
    std::string header;
    bool is_conditional;
  };

  RuntimeFiles(const Target& target, const fs::path& data_dir);

  const FileMap& files() const { return files_; }

  /// The #include lines of one of the runtime's C++ files; none for any other name.
  const std::vector<Inclusion>& includes_of(const std::string& file) const;
  /// `header` and all that it is sure to include.
  std::set<std::string> provided_by(const std::string& header) const;

 private:
  FileMap files_;
  // Read when first asked for, since a run uses few of the files.
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::vector<Inclusion>> includes_;
};

}  // namespace opferry
