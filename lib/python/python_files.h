#pragma once

// The files of a project that are not C++: its Python, its build files, and the rest, which are
// only searched. The C++ in Python's strings is handed out first, and its result handed back.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/python/engine.h"
#include "opferry/convert.h"

namespace opferry {

/// The C++ that is given to load_inline, as files: by the path of the Python file, and by name.
using InlineSources = std::map<std::string, FileMap>;

/// What has become of one Python file's sources. Files go by their names.
struct InlineResult {
  FileMap changed;
  std::vector<Finding> findings;
};
using InlineResults = std::map<std::string, InlineResult>;

struct PythonConversion {
  std::vector<FileChange> changes;
  std::vector<Finding> findings;
  std::vector<std::string> runtime_files;  ///< Those that the result names.
  std::vector<std::string> notes;
  unsigned suppressed = 0;
  std::vector<ModuleTrace> modules;
};

class PythonFiles {
 public:
  PythonFiles(const Project& project, const Target& target, const RuleTable& rules)
      : project_(project), target_(target), engine_(project, target, rules) {}

  InlineSources find_inline_sources(const Cache& cache) const;
  /// If no Python can run the engine, the files are reported as unanalysed.
  PythonConversion convert(const InlineResults& inlined, const Cache& cache) const;
  /// Converts just the use of `finding`. `text` is that of its file when it was found.
  PythonConversion fix(const Finding& finding, const std::string& text,
                       const InlineResults& inlined, const Cache& cache) const;

 private:
  std::optional<std::string> text_of(const std::string& file) const;
  std::vector<std::string> all_files() const;
  FileStamps stamp_all_files() const;
  bool can_keep(const llvm::json::Object& answer, FileStamps& stamps) const;
  PythonConversion unconverted(const std::string& failure) const;

  const Project& project_;
  const Target& target_;
  PythonEngine engine_;
};

}  // namespace opferry
