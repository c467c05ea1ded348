#pragma once

// A cached result holds while the files behind it are unchanged. Hashing them all is too slow.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace opferry {

/// The files that a result was worked out from, as they were then. That a file was absent counts.
struct FileStamps {
  struct Stamp {
    bool with_times = true;
    std::uint64_t state = 0;
  };

  /// Notes a file, or the list of a folder's entries. Call it before reading.
  void add(const std::string& path);
  /// The same, but of a folder only that it exists.
  void add_lookup(const std::string& path);

  /// Whether the stamps that are packed at the front of `bytes` still hold. If so, it consumes
  /// them.
  static bool are_current(std::string_view& bytes);

  std::map<std::string, Stamp> by_path;
};

/// Changes whenever the file does, even if its modification time is set back. 0 if it is absent.
std::uint64_t state_of(const std::string& path);

}  // namespace opferry
