#pragma once

// The merge itself is Git's. Around it, line endings and the byte order mark are merged as
// properties of the file, since a checkout or an editor changes them on every line at once.

#include <string>
#include <string_view>
#include <vector>

#include "lib/base/files.h"
#include "opferry/finding.h"

namespace opferry {

struct MergedText {
  std::string text;
  bool is_clean = true;
};

/// `path` is for messages. Throws Error if Git is needed and cannot be run.
MergedText merge_text(const fs::path& path, std::string base, std::string ours, std::string theirs);

/// One for each conflict whose markers are in `text`. A file may hold such lines for its own
/// reasons, so there are none unless it has more of them than `base`.
std::vector<Finding> find_conflicts(const fs::path& path, std::string_view text,
                                    std::string_view base);

/// With no carriage return before a line feed.
std::string with_line_feeds(std::string_view text);

/// The lines of `text` that `base` has not, by number from 1. Line endings do not count.
std::vector<unsigned> added_lines(std::string_view base, std::string_view text);

}  // namespace opferry
