#pragma once

// Turns a file and a configuration into one run of Clang, apart from this process and its limits.

#include <chrono>
#include <functional>

#include "lib/base/shipped_files.h"
#include "lib/discover/project.h"
#include "lib/parse/invocation.h"
#include "lib/parse/parse_result.h"
#include "lib/parse/toolchain.h"

namespace opferry {

/// Headers to mount in memory.
struct StandIns {
  FileMap torch;   ///< Of last resort.
  FileMap target;  ///< In place of the target's headers and the runtime, unless it is empty.
};

/// How Clang is run on a file of the project.
class Frontend {
 public:
  /// `runtime` is what converted code includes. Throws Error.
  Frontend(const Options& options, const Target& target, Toolchain toolchain,
           const FileMap& runtime);

  const Target& target() const { return target_; }
  const Toolchain& toolchain() const { return toolchain_; }
  const FileMap& runtime() const { return runtime_; }
  const FileMap& prelude() const { return prelude_; }

  /// `command` is the start of the command line. The result refers to `stand_ins`.
  Invocation invocation(const Project& project, const Configuration& configuration,
                        std::vector<std::string> command, const StandIns& stand_ins) const;

  /// Runs `work` in a process of its own. If that crashes or hangs, so says the result.
  ParseResult isolated(FileId file, const std::function<ParseResult()>& work) const;

  /// Whether `path` is one of PyTorch's headers, or a stand-in for one.
  bool is_torch_file(std::string_view path) const;

 private:
  const Options& options_;
  const Target& target_;
  Toolchain toolchain_;
  const FileMap& runtime_;
  FileMap prelude_;
};

ParseProblem timeout_of(FileId file, std::chrono::seconds limit);

inline Language language_of(const SourceFile& file) {
  return file.is_cuda() ? Language::kCuda : Language::kCpp;
}

}  // namespace opferry
