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
  std::vector<std::string> command = {
      interpreter, "-B", "-c", "import sys\nsys.path[:] = filter(None, sys.path)\n" + script};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_program(command, limit, cancel);
}

FileMap python_package(const fs::path& data_dir) { return shipped_files(data_dir, "python"); }

UnpackedPython::UnpackedPython(const FileMap& files) {
  for (const auto& [path, bytes] : files) write_file(folder() / path, bytes);
}

ProgramResult UnpackedPython::run(const fs::path& interpreter, const std::string& module,
                                  std::vector<std::string> arguments, std::chrono::seconds limit,
                                  const std::stop_token& cancel) const {
  constexpr const char* kScript = R"(
import runpy
sys.path.insert(0, sys.argv.pop(1))
runpy.run_module(sys.argv.pop(1), run_name="__main__")
)";
  arguments.insert(arguments.begin(), {folder(), module});
  return run_python(interpreter, kScript, arguments, limit, cancel);
}

std::string cause_of_failure(const ProgramResult& result) {
  if (result.timed_out) return "Python passed the time limit";
  const llvm::StringRef errors = llvm::StringRef(result.errors).rtrim();
  return errors.substr(errors.rfind('\n') + 1).str();
}

}  // namespace opferry
