#pragma once

// Turns a file and a configuration into all that Clang is given for one run.

#include <chrono>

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

 private:
  const Target& target_;
  Toolchain toolchain_;
  const FileMap& runtime_;
  FileMap prelude_;
};

/// Whether `path` is one of PyTorch's headers, or a stand-in for one.
bool is_torch_file(std::string_view torch_include, std::string_view path);

ParseProblem timeout_of(FileId file, std::chrono::seconds limit);

inline Language language_of(const SourceFile& file) {
  return file.is_cuda() ? Language::kCuda : Language::kCpp;
}

}  // namespace opferry
