#pragma once

// Python is converted by a program in Python. This runs it: python/opferry/driver/requests.py says
// what it can be asked.

#include <llvm/Support/JSON.h>

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "lib/base/shipped_files.h"
#include "lib/cache/cache.h"
#include "lib/discover/project.h"
#include "lib/rules/rule_table.h"
#include "lib/target/target.h"

namespace opferry {

/// Whether a file can be read, and is not too large for the engine to edit.
bool is_worth_reading(const fs::path& file);

/// The files that the engine is told of, by their paths from the root.
struct EngineFiles {
  EngineFiles(const Project& project, const Target& target);

  std::vector<std::string> listed;       ///< All that are to be converted, C++ too.
  std::vector<std::string> own;          ///< Those among them that are not C++: the project's,
  std::vector<std::string> vendored;     ///< and other people's.
  std::vector<std::string> unconverted;  ///< Its other Python files, which may import from those.
  FileMap buffers;                       ///< The unsaved texts of Python files.
  FileMap origins;                       ///< In a port with a record: a letter for each line.
};

class PythonEngine {
 public:
  struct Question {
    llvm::json::Object fields;  ///< The `task`, and what goes with it.
    FileMap buffers;
    /// Whether an interpreter that has the target's own converter is sought.
    bool needs_converter = false;
    std::string memory;  ///< The name of the cache's entry for what the engine remembers, if any.
    std::stop_token cancel;
  };
  struct Reply {
    std::optional<llvm::json::Object> answer;
    std::string failure;  ///< If there is no answer.
  };

  PythonEngine(const Project& project, const Target& target, const RuleTable& rules);

  const EngineFiles& files() const { return files_; }
  /// The name of a cache's entry that depends on the engine, its rules and its project.
  template <class... Parts>
  std::string entry(std::string_view kind, const Parts&... parts) const {
    return Cache::name(kind, identity_, parts...);
  }

  Reply ask(const Question& question, const Cache& cache) const;

 private:
  llvm::json::Object request_for(const Question& question, const fs::path& folder) const;

  const Project& project_;
  const Target& target_;
  EngineFiles files_;
  const RuleTable& rules_;
  std::string identity_;
};

}  // namespace opferry
