#pragma once

// A port is self-contained, so it gets a copy of the runtime; but only of the part that it uses,
// since its owner must review that. This is the one place that decides which part that is.

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/JSON.h>

#include <set>
#include <string>
#include <vector>

#include "lib/discover/project.h"
#include "lib/target/runtime_files.h"
#include "opferry/change.h"

namespace opferry {

class Bundle {
 public:
  explicit Bundle(const RuntimeFiles& runtime) : runtime_(runtime) {}

  /// Adds a file of the runtime, and all that it may need. NAME.py also stands for the package
  /// NAME. Other names are passed over.
  void add_file(const std::string& name);
  /// Adds all that a C++ or CUDA source with this text may include, and the optional parts
  /// that it needs of any header.
  void add_includes_of(const std::string& text);
  /// Adds all that a Python file with this text imports.
  void add_imports_of(const std::string& text);
  /// Adds what the project at `root` has already, so that its copy stays of one version.
  void add_copy_in(const fs::path& root);

  /// By their paths in the output's runtime folder, each with its notice.
  FileMap files() const;
  /// What brings the project's copy of the runtime up to date.
  std::vector<FileChange> changes_to(const Project& project) const;

 private:
  /// This, with the optional parts that are needed.
  Bundle completed() const;
  /// For each header of the kernel library, what a build that includes it must compile.
  llvm::json::Object kernel_sources() const;

  const RuntimeFiles& runtime_;
  std::set<std::string> names_;
  llvm::StringSet<> spelled_;  ///< The names in the sources that were added.
};

}  // namespace opferry
