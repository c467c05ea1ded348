#pragma once

// A port as it now stands, beside its record: which files were edited, moved, or are its owner's.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lib/discover/gitignore.h"
#include "lib/merge/record.h"

namespace opferry {

/// Whether a build, or Python itself, writes files with such a path.
bool is_build_product(const fs::path& path);

/// Paths are from its root. Each file is read once, so all answers are about one state of it.
class Port {
 public:
  /// `inputs` may lie inside it, and are no part of it. Throws Error.
  explicit Port(fs::path root, std::vector<fs::path> inputs = {});

  const fs::path& root() const { return root_; }
  bool has_record() const { return has_record_; }
  /// With the moves that its owner has made since.
  const Record& record() const { return record_; }

  const std::optional<Version>& file(const fs::path& path) const;
  /// Where the recorded file `path` is, or would be.
  const fs::path& place_of(const fs::path& path) const;
  /// Whether the owner has moved a recorded file to `path`.
  bool is_destination(const fs::path& path) const { return destinations_.contains(path); }
  /// The recorded file `path` as it is now, and as it was converted.
  std::optional<Version> current(const fs::path& path) const;
  Version base(const fs::path& path) const;

  bool ignores(const fs::path& path) const { return ignored_.contain(path); }
  /// What the record does not name, less what Git ignores or a build made.
  std::vector<fs::path> own_files() const;

 private:
  void find_moves();

  fs::path root_;
  std::vector<fs::path> inputs_;
  bool has_record_ = false;
  Record record_;
  std::set<fs::path> destinations_;
  IgnoredPaths ignored_;
  mutable std::map<fs::path, std::optional<Version>> files_;
};

/// Whether `current`, at `path`, holds nothing that its owner wrote. `base` may be missing.
bool is_unedited(const fs::path& path, const Version& current, const std::optional<Version>& base);

}  // namespace opferry
