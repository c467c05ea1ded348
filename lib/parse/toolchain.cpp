#include "lib/parse/toolchain.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <map>

#include "lib/support/python.h"

#include "opferry/error.h"

namespace opferry {
namespace {

/// Prints `name=folder` for Python's headers and each package named, without importing any.
constexpr const char* kLocatePackages = R"(
import importlib.util, os, sysconfig
def show(name, folder):
    sys.stdout.buffer.write(os.fsencode(f"{name}={folder}\n"))
show("python", sysconfig.get_path("include"))
show("cuda", os.path.join(sys.prefix, "cuda"))
for name in sys.argv[1:]:
    spec = importlib.util.find_spec(name)
    for folder in (spec and spec.submodule_search_locations) or ():
        show(name, folder)
)";

/// The folders that the interpreters report, the active interpreter's first.
class Packages {
 public:
  explicit Packages(const std::vector<std::string>& names) {
    for (const fs::path& interpreter : python_interpreters()) {
      const ScriptResult result = run_python(interpreter, kLocatePackages, names);
      for (const llvm::StringRef line : llvm::split(result.output, '\n')) {
        const auto [name, folder] = line.split('=');
        folders_.emplace(name.str(), folder.str());
      }
    }
  }

  /// The first folder of `name` that holds `file`, or an empty path.
  fs::path with(const std::string& name, const fs::path& file) const {
    for (const auto& [key, folder] : llvm::make_range(folders_.equal_range(name))) {
      std::error_code ignored;
      if (fs::exists(folder / file, ignored)) return folder;
    }
    return {};
  }

 private:
  std::multimap<std::string, fs::path> folders_;
};

fs::path find_cuda_root() {
  std::vector<fs::path> candidates;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto value = llvm::sys::Process::GetEnv(variable)) candidates.emplace_back(*value);
  }
  if (candidates.empty()) {
    std::vector<fs::path> compilers;
    if (const auto nvcc = llvm::sys::findProgramByName("nvcc"))
      compilers.push_back(fs::canonical(*nvcc));
    compilers.emplace_back("/usr/local/cuda/bin/nvcc");
    for (const fs::path& nvcc : compilers) candidates.push_back(nvcc.parent_path().parent_path());
  }
  for (const fs::path& root : candidates) {
    if (is_file(root / "include/cuda_runtime.h")) return fs::canonical(root);
  }
  return {};
}

}  // namespace

fs::path find_torch_include(const fs::path& root) {
  for (const fs::path& folder : {root / "include", root, root / "torch/include"}) {
    if (is_file(folder / "ATen/ATen.h") && is_file(folder / "torch/extension.h")) {
      return fs::canonical(folder);
    }
  }
  throw Error(fmt::format("no PyTorch headers in '{}': expected include/torch/extension.h there",
                          root.string()));
}

Toolchain Toolchain::locate(const fs::path& torch_root, const Target& target) {
  const Packages packages({"torch", "pybind11", target.python_package});
  const fs::path torch = torch_root.empty() ? packages.with("torch", "include/ATen") : torch_root;
  if (torch.empty()) {
    throw Error(
        "no PyTorch headers were found: activate a Python that has torch, or pass --torch-root");
  }
  Toolchain toolchain = {.torch_include = find_torch_include(torch), .cuda_root = find_cuda_root()};

  toolchain.python_include = packages.with("python", "Python.h");
  if (toolchain.python_include.empty())
    throw Error("Python.h was not found: install Python's development headers");
  if (const fs::path pybind = packages.with("pybind11", "include/pybind11"); !pybind.empty()) {
    toolchain.pybind_include = pybind / "include";
  }
  // Where scripts/setup puts a toolkit on a machine that has none.
  if (toolchain.cuda_root.empty())
    toolchain.cuda_root = packages.with("cuda", "include/cuda_runtime.h");

  const fs::path framework = packages.with(target.python_package, target.include_dirs.front());
  toolchain.has_target_headers = !framework.empty();
  for (const std::string& folder : target.include_dirs) {
    if (toolchain.has_target_headers)
      toolchain.target_flags.push_back("-isystem" + (framework / folder).string());
  }
  for (const std::string& macro : target.defines) toolchain.target_flags.push_back("-D" + macro);
  return toolchain;
}

std::vector<std::string> Toolchain::command(Language language) const {
  // The driver finds Clang's own headers relative to this path, whether or not it exists.
  std::vector<std::string> flags = {(fs::path(OPFERRY_LLVM_ROOT) / "bin/clang++").string()};
  llvm::append_values(flags, "-fsyntax-only", "-std=gnu++20", "-fPIC", "-w", "-Wno-everything",
                      "-ferror-limit=0", "-fno-spell-checking",
                      "-isystem" + python_include.string());
  if (!cuda_root.empty()) {
    // The toolkit's own folder goes last of all, since it may be /usr/include.
    llvm::append_values(flags, "-isystem" + (cuda_root / "include/cccl").string(),
                        "-idirafter" + (cuda_root / "include").string());
  }
  if (language == Language::kCuda) {
    llvm::append_values(flags, "-xcuda", "--cuda-host-only", "-nocudalib", "--cuda-gpu-arch=sm_80",
                        "--cuda-path=" + cuda_root.string(),
                        // What PyTorch's build passes to nvcc.
                        "-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF_CONVERSIONS__",
                        "-D__CUDA_NO_BFLOAT16_CONVERSIONS__", "-D__CUDA_NO_HALF2_OPERATORS__");
  } else {
    flags.emplace_back("-xc++");
  }
  return flags;
}

std::vector<std::string> Toolchain::torch_command(Language language) const {
  std::vector<std::string> flags = command(language);
  // Not every PyTorch bundles pybind11.
  for (const fs::path& folder :
       {torch_include, torch_include / "torch/csrc/api/include", pybind_include}) {
    if (!folder.empty()) flags.push_back("-isystem" + folder.string());
  }
  // The first lets a CPU-only PyTorch's headers parse CUDA code.
  llvm::append_values(flags, "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE",
                      "-DTORCH_API_INCLUDE_EXTENSION_H");
  return flags;
}

}  // namespace opferry
