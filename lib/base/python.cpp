#include "lib/base/python.h"

#include <llvm/Support/Program.h>

#include <algorithm>

#include "lib/base/installation.h"
#include "opferry/error.h"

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

int run_python_attached(const std::vector<std::string>& arguments) {
  const std::vector<fs::path> interpreters = python_interpreters();
  if (interpreters.empty()) throw Error("no Python was found; put python3 on PATH");
  std::vector<llvm::StringRef> words = {interpreters.front().native()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::string failure;
  const int status = llvm::sys::ExecuteAndWait(words[0], words, {}, {}, 0, 0, &failure);
  if (status < 0) throw Error("Python ended abnormally: " + failure);
  return status;
}

FileMap python_package(const fs::path& data_dir, llvm::ArrayRef<llvm::StringRef> left_out) {
  return shipped_files(data_dir, "python", [&](llvm::StringRef path) {
    return !llvm::is_contained(left_out, path.split('/').second.split('/').first);
  });
}

std::string cause_of_failure(const ProgramResult& result) {
  if (result.timed_out) return "Python passed the time limit";
  const llvm::StringRef errors = llvm::StringRef(result.errors).rtrim();
  return errors.substr(errors.rfind('\n') + 1).str();
}

}  // namespace opferry
