#include "lib/parse/toolchain.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include "lib/base/installation.h"
#include "lib/parse/python_packages.h"

#include "opferry/error.h"

namespace opferry {
namespace {

/// NVIDIA's installer links include/ to targets/. Conda's packages do not.
fs::path cuda_include_folder(const fs::path& root) {
  for (const char* target : {"targets/x86_64-linux", "targets/sbsa-linux"}) {
    const fs::path folder = root / target / "include";
    if (!is_file(root / "include/cuda_runtime.h") && is_file(folder / "cuda_runtime.h"))
      return folder;
  }
  return root / "include";
}

fs::path find_cuda_root(const PythonPackages& packages) {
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
    // Where scripts/setup puts a toolkit on a machine that has none.
    candidates.push_back(packages.with("cuda", "include"));
  }
  for (const fs::path& root : candidates) {
    if (!root.empty() && is_file(cuda_include_folder(root) / "cuda_runtime.h")) {
      return fs::canonical(root);
    }
  }
  return {};
}

/// The folder that holds ATen/, given PyTorch's package, its include folder or site-packages.
fs::path find_torch_include(const fs::path& root) {
  for (const fs::path& folder : {root / "include", root, root / "torch/include"}) {
    if (is_file(folder / "ATen/ATen.h") && is_file(folder / "torch/extension.h")) {
      return fs::canonical(folder);
    }
  }
  throw Error(fmt::format("no PyTorch headers in '{}': expected include/torch/extension.h there",
                          root.string()));
}

fs::path find_clang_resources() {
  for (const fs::path& folder :
       {install_prefix() / "share/opferry/clang", fs::path(OPFERRY_CLANG_RESOURCES)}) {
    if (is_file(folder / "include/stddef.h")) return folder;
  }
  return {};
}

}  // namespace

Toolchain Toolchain::locate(const fs::path& torch_root, const Target& target, const Cache& cache) {
  const PythonPackages packages({"torch", "pybind11", target.python_package}, cache);
  const fs::path torch = torch_root.empty() ? packages.with("torch", "include/ATen") : torch_root;
  const fs::path pybind = packages.with("pybind11", "include/pybind11");

  return {.clang_resources = find_clang_resources(),
          .torch_include = torch.empty() ? torch : find_torch_include(torch),
          .python_include = packages.with("python", "Python.h"),
          .pybind_include = pybind.empty() ? pybind : pybind / "include",
          .cuda_root = find_cuda_root(packages),
          .target_root = packages.with(target.python_package, target.include_dirs.front()),
          .engine_python = packages.with("engine", ".")};
}

void Toolchain::require_headers() const {
  if (torch_include.empty()) {
    throw Error(
        "no PyTorch headers were found: activate a Python that has torch, or pass --torch-root");
  }
  if (python_include.empty())
    throw Error("Python.h was not found: install Python's development headers");
  if (clang_resources.empty())
    throw Error("Clang's own headers were not found: install opferry again");
}

std::vector<std::string> Toolchain::command(Language language) const {
  // No such program is run. The driver looks for the standard library relative to its path.
  std::vector<std::string> flags = {"/usr/bin/clang++", "-resource-dir", clang_resources};
  llvm::append_values(flags, "-fsyntax-only", "-std=gnu++20", "-fPIC", "-w", "-Wno-everything",
                      "-ferror-limit=0", "-fno-spell-checking",
                      "-isystem" + python_include.string());
  if (!cuda_root.empty()) {
    // The toolkit's own folder goes last of all, since it may be /usr/include.
    llvm::append_values(flags, "-isystem" + (cuda_include_folder(cuda_root) / "cccl").string(),
                        "-idirafter" + cuda_include_folder(cuda_root).string());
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
