#include "lib/base/python.h"

#include <llvm/Support/Program.h>

#include <algorithm>

#include "lib/base/installation.h"

namespace opferry {

std::vector<fs::path> python_interpreters() {
  std::vector<fs::path> found;
  for (const char* name : {"python3", "python"}) {
    if (const auto path = llvm::sys::findProgramByName(name)) {
      found.emplace_back(*path);
      break;
    }
  }
  for (const fs::path& other : {install_prefix() / "bin/python3", fs::path(OPFERRY_BUILD_PYTHON)}) {
    if (is_file(other) && std::ranges::count(found, other) == 0) found.push_back(other);
  }
  return found;
}

ProgramResult run_python(const fs::path& interpreter, const std::string& script,
                         const std::vector<std::string>& arguments, std::chrono::seconds limit,
                         const std::stop_token& cancel) {
  // An editable installation puts the project on the path, where its sitecustomize would be found.
  constexpr const char* kStart = R"(
import sys
sys.path[:] = filter(None, sys.path)
import site
site.execsitecustomize = site.execusercustomize = lambda: None
site.main()
)";
  std::vector<std::string> command = {interpreter, "-BES", "-Xutf8", "-c", kStart + script};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_program(command, limit, cancel);
}

FileMap python_package(const fs::path& data_dir) { return shipped_files(data_dir, "python"); }

std::string cause_of_failure(const ProgramResult& result) {
  if (result.timed_out) return "Python passed the time limit";
  const llvm::StringRef errors = llvm::StringRef(result.errors).rtrim();
  return errors.substr(errors.rfind('\n') + 1).str();
}

}  // namespace opferry
