#pragma once

// Holding all of a run's input as plain data lets that data name the run in the cache.

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace opferry {

/// All that Clang is given for one run, besides the disk.
struct Invocation {
  using Texts = std::map<std::string, std::string>;

  std::vector<std::string> command;
  /// Files that exist only in memory, by path. Their bytes belong to someone else.
  std::map<std::string, std::string_view> mounted;
  /// The text to use for the project's files, by path.
  Texts remapped;
};

}  // namespace opferry
