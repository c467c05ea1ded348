#include "lib/parse/python_packages.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <unistd.h>

#include "lib/base/python.h"

namespace opferry {
namespace {

using Folders = std::vector<std::pair<std::string, fs::path>>;

/// Prints `name=folder`. The name is empty for what would change if a package came or went.
constexpr const char* kLocatePackages = R"(
import importlib.machinery, importlib.util, os, site, sysconfig
def show(name, folder):
    sys.stdout.buffer.write(os.fsencode(f"{name}={folder}\n"))
# PYTHONPATH is searched, but nothing is imported from it.
first = [os.path.abspath(p) for p in os.environ.get("PYTHONPATH", "").split(os.pathsep) if p]
for path in (sys.executable, site.getusersitepackages(), *first, *sys.path):
    show("", path)
show("python", sysconfig.get_path("include"))
if sys.version_info >= (3, 11):
    show("engine", os.path.dirname(sys.executable))
show("cuda", os.path.join(sys.prefix, "cuda"))
for name in sys.argv[1:]:
    spec = importlib.machinery.PathFinder.find_spec(name, first)
    if not (spec and spec.origin):
        spec = importlib.util.find_spec(name)
    for folder in (spec and spec.submodule_search_locations) or ():
        show(name, folder)
)";

/// The variables that decide which Python runs, through a version manager too, and what it sees.
std::vector<std::string> python_variables() {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    for (const char* prefix :
         {"PATH=", "HOME=", "PYTHON", "VIRTUAL_ENV", "CONDA_", "PYENV_", "ASDF_", "MISE_"}) {
      if (llvm::StringRef(*entry).starts_with(prefix)) variables.emplace_back(*entry);
    }
  }
  llvm::sort(variables);
  return variables;
}

/// A version manager's shim picks its interpreter by files in and above the working folder.
void add_version_files(const fs::path& shim, FileStamps& stamps) {
  stamps.add(shim.parent_path().parent_path() / "version");
  std::error_code ignored;
  for (fs::path up = fs::current_path(ignored); up.has_relative_path(); up = up.parent_path()) {
    for (const char* name : {".python-version", ".tool-versions", "mise.toml"})
      stamps.add(up / name);
  }
}

Folders ask(const fs::path& interpreter, const std::vector<std::string>& names,
            const Cache& cache) {
  const bool is_shim = interpreter.parent_path().filename() == "shims";
  FileStamps stamps;
  if (is_shim) add_version_files(interpreter, stamps);
  std::erase_if(stamps.by_path, [](const auto& entry) { return entry.second.state == 0; });
  stamps.add(interpreter);
  const std::string name = Cache::name("python", stamps, names, python_variables());
  if (auto known = cache.find<Folders>(name)) return std::move(*known);

  const ProgramResult result = run_python(interpreter, kLocatePackages, names);
  Folders folders;
  for (const llvm::StringRef line : llvm::split(result.output, '\n')) {
    const auto [package, folder] = line.split('=');
    if (package.empty()) {
      stamps.add(folder.str());
    } else {
      folders.emplace_back(package, folder.str());
    }
  }
  if (result.succeeded) cache.store(name, folders, stamps);
  return folders;
}

}  // namespace

PythonPackages::PythonPackages(const std::vector<std::string>& names, const Cache& cache) {
  for (const fs::path& interpreter : python_interpreters()) {
    llvm::append_range(folders_, ask(interpreter, names, cache));
  }
}

fs::path PythonPackages::with(const std::string& name, const fs::path& file) const {
  for (const auto& [package, folder] : folders_) {
    std::error_code ignored;
    if (package == name && fs::exists(folder / file, ignored)) return folder;
  }
  return {};
}

}  // namespace opferry
