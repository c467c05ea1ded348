#include "lib/support/python.h"

#include <llvm/Support/Program.h>

#include <algorithm>
#include <array>

#include "lib/support/descriptor.h"
#include "lib/support/installation.h"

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

ScriptResult run_python(const fs::path& interpreter, const std::string& script,
                        const std::vector<std::string>& arguments) {
  const std::array files = {Descriptor::in_memory(), Descriptor::in_memory()};
  const std::string output = files[0].path();
  const std::string errors = files[1].path();
  const std::string program = "import sys\nsys.path[:] = filter(None, sys.path)\n" + script;
  std::vector<llvm::StringRef> command = {interpreter.native(), "-B", "-c", program};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const std::array<std::optional<llvm::StringRef>, 3> redirects = {"", output, errors};

  std::string failure;
  const int status = llvm::sys::ExecuteAndWait(interpreter.native(), command, std::nullopt,
                                               redirects, 0, 0, &failure);
  if (status < 0) return {.succeeded = false, .output = {}, .errors = failure};
  return {.succeeded = status == 0, .output = read_file(output), .errors = read_file(errors)};
}

}  // namespace opferry
