#pragma once

// Our Python code is built into the program, and is written out for each run. Compiling it takes
// longer than a small conversion, so the byte code is kept in the cache and written out with it.

#include <set>
#include <string>
#include <vector>

#include "lib/base/python.h"
#include "lib/cache/cache.h"

namespace opferry {

/// Python packages in a temporary folder, which also has room for requests and responses.
class UnpackedPython {
 public:
  /// `cache` may be null.
  UnpackedPython(const FileMap& files, const Cache* cache);

  const fs::path& folder() const { return folder_.path(); }
  /// Like `python -m module arguments`.
  ProgramResult run(const fs::path& interpreter, const std::string& module,
                    std::vector<std::string> arguments, std::chrono::seconds limit,
                    const std::stop_token& cancel);

 private:
  void keep_new_byte_code();

  TemporaryFolder folder_;
  const Cache* cache_;
  std::string entry_;
  std::set<std::string> built_in_;  ///< The byte code that came with the sources.
  FileMap byte_code_;
};

}  // namespace opferry
