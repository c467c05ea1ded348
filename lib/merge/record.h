#pragma once

// What a port remembers of its last conversion: a list of the files, and the text of each,
// compressed and named by its digest. It is the base of the next merge. docs/sync.md has the
// format.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/merge/version.h"

namespace opferry {

struct RecordEntry {
  Version::Kind kind = Version::Kind::kFile;
  std::string digest;
  bool has_text = false;  ///< Else only its digest is kept.
  bool is_gone = false;   ///< Upstream has deleted it, but it was edited.
  fs::path moved_to;      ///< Where its owner has moved it, if they have.
};

struct Record {
  /// Nothing if `port` has none. Throws Error if it is damaged, or of a later format.
  static std::optional<Record> read(const fs::path& port);
  /// `file` is for messages.
  static Record parse(std::string_view text, const fs::path& file);
  std::string text() const;
  /// The file at `path` as it was converted, if `port` has that.
  std::optional<std::string> text_of(const fs::path& port, const fs::path& path) const;

  std::map<fs::path, RecordEntry> entries;
};

/// The file as it was recorded. It has no bytes if they were not kept, or have been damaged.
Version recorded_version(const fs::path& port, const RecordEntry& entry);

/// What stores the texts of `record` that `port` lacks, from `conversion`. It comes before any step
/// that the record depends on.
std::vector<Step> steps_to_store_texts(const fs::path& port, const Record& record,
                                       const Tree& conversion);

/// What writes `record`, and then drops the texts that it does not name.
Step step_to_write(const fs::path& port, const Record& record);

}  // namespace opferry
