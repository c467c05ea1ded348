#pragma once

// The library writes no file. It describes each change, and the caller decides what to do with it.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace opferry {

struct FileChange {
  std::filesystem::path path;         ///< Relative to the root.
  std::optional<std::string> before;  ///< Absent for a new file.
  std::string after;
};

/// Replaces `length` bytes at `offset` of the text before the change.
struct Edit {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;
};

/// The change as small edits, in order. None overlaps another, or splits a UTF-8 character or a
/// line break.
std::vector<Edit> edits_of(const FileChange& change);

}  // namespace opferry
