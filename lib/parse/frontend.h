#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "lib/parse/parse_result.h"
#include "lib/parse/project_flags.h"
#include "lib/parse/toolchain.h"
#include "lib/project/project.h"
#include "lib/support/bundle.h"

namespace clang {
class CompilerInstance;
class DiagnosticConsumer;
}  // namespace clang

namespace opferry {

/// How Clang is run on a file of the project, be it to convert it or to check the result.
class Frontend {
 public:
  /// `runtime` is what converted code includes.
  Frontend(const Options& options, const Toolchain& toolchain, const FileMap& runtime);

  const Toolchain& toolchain() const { return toolchain_; }
  std::chrono::seconds time_limit() const { return time_limit_; }

  /// A compiler for `configuration`. `command` is its start; `stand_ins` are headers of last
  /// resort.
  std::unique_ptr<clang::CompilerInstance> compiler_for(
      const Project& project, const Configuration& configuration, std::vector<std::string> command,
      const FileMap& stand_ins, clang::DiagnosticConsumer& diagnostics) const;

  /// Runs `work` in a process of its own. If that crashes or hangs, so says the result.
  ParseResult isolated(FileId file, const std::function<ParseResult()>& work) const;

  /// Whether `path` is one of PyTorch's headers, or a stand-in for one.
  bool is_torch_file(std::string_view path) const;

 private:
  const Toolchain& toolchain_;
  const FileMap& runtime_;
  FileMap prelude_;
  ProjectFlags flags_;
  std::chrono::seconds time_limit_;
};

inline Language language_of(const SourceFile& file) {
  return file.is_cuda() ? Language::kCuda : Language::kCpp;
}

}  // namespace opferry
