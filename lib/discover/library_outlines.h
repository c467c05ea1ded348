#pragma once

// A vendored library may have a hundred times the text of the project. Of its headers we need only
// what they include and define, and that is kept between runs.

#include <map>
#include <optional>
#include <string>

#include "lib/base/files.h"

namespace opferry {

class Cache;

/// Short texts that stand for a project's vendored headers.
class LibraryOutlines {
 public:
  LibraryOutlines(const Cache& cache, const fs::path& root);

  /// The outline of the header at the real path `file`, unless that names PyTorch.
  const std::optional<std::string>& of(const fs::path& file);
  /// Puts what is new in the cache.
  void save();

 private:
  struct Entry {
    std::uint64_t state = 0;
    std::optional<std::string> outline;
  };
  using Entries = std::map<std::string, Entry>;

  const Cache& cache_;
  std::string name_;
  std::optional<Entries> entries_;
  bool has_changed_ = false;
};

/// The same for a header's text.
std::optional<std::string> outline_of(std::string bytes);

}  // namespace opferry
