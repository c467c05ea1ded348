// What only some commands or some projects need. python/opferry/optional_parts.py looks for the
// packages among them.

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include "lib/cache/unpacked_python.h"
#include "lib/target/target.h"
#include "opferry/environment.h"

namespace opferry {
namespace {

Prerequisite program(const char* name, llvm::StringRef command, std::string remedy) {
  const llvm::StringRef first = command.trim().split(' ').first;
  const auto found = llvm::sys::findProgramByName(first.empty() ? "g++" : first);
  return {name, found && llvm::sys::fs::can_execute(*found) ? *found : "", false,
          std::move(remedy)};
}

/// Empty if no Python runs, which is then reported as missing itself.
std::vector<Prerequisite> packages(const Options& options) {
  const Target target = find_target(options.rules);
  FileMap files = python_package(options.rules.data_dir);
  std::vector<std::string> arguments = {target.python_package};
  if (!target.python_adapter.empty()) {
    arguments.emplace_back("opferry_adapter");
    for (auto& [path, text] : shipped_files(options.rules.data_dir, target.python_adapter))
      files.emplace(fs::path(arguments.back()) / path, std::move(text));
  }
  UnpackedPython python(files, nullptr);
  std::vector<Prerequisite> found;
  for (const fs::path& interpreter : python_interpreters()) {
    const ProgramResult result = python.run(interpreter, "opferry.optional_parts", arguments,
                                            std::chrono::minutes(1), options.cancel);
    auto answer = llvm::expectedToOptional(llvm::json::parse(result.output));
    if (!result.succeeded || !answer) continue;
    // The first Python that has a package is the one that is used for it.
    found.resize(answer->getAsArray()->size());
    for (auto [part, row] : llvm::zip(found, *answer->getAsArray())) {
      const auto text = [&](std::size_t column) {
        return (*row.getAsArray())[column].getAsString().value_or("").str();
      };
      if (part.location.empty()) part = {text(0), text(1), false, text(2)};
    }
  }
  return found;
}

}  // namespace

std::vector<Prerequisite> examine_optional_parts(const Options& options) {
  const fs::path driver = "/dev/nvidiactl";
  std::vector<Prerequisite> parts = {
      program("Git", "git", "to merge your edits with upstream's, install it"),
      program("C++ compiler", llvm::sys::Process::GetEnv("CXX").value_or("g++"),
              "for --verify and to build the output, install g++ or set CXX"),
      program("CMake", "cmake", "to build a project that uses it, install it"),
      {"NVIDIA driver", fs::exists(driver) ? driver : "", false,
       "to run CUDA code, use a machine with a GPU; converting and compiling need none"}};
  llvm::append_range(parts, packages(options));
  return parts;
}

}  // namespace opferry
