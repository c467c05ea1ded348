#pragma once

// Clang must read the headers that the real build reads, wherever the machine keeps them.

#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/files.h"
#include "lib/target/target.h"

namespace opferry {

class Cache;

enum class Language : std::uint8_t { kCpp, kCuda };

/// Where the headers are that an extension is compiled against. What is not found is empty.
struct Toolchain {
  /// PyTorch is located, never imported. Throws Error if `torch_root` is given and wrong.
  static Toolchain locate(const fs::path& torch_root, const Target& target, const Cache& cache);

  /// Throws Error unless all is there that it takes to parse C++ files.
  void require_headers() const;

  /// The compiler's command up to the project's own flags, without and with PyTorch's headers.
  std::vector<std::string> command(Language language) const;
  std::vector<std::string> torch_command(Language language) const;

  fs::path clang_resources;
  fs::path torch_include;
  fs::path python_include;
  fs::path pybind_include;  ///< Where pybind11 is installed by itself.
  fs::path cuda_root;
  fs::path target_root;
  fs::path engine_python;  ///< The folder of an interpreter that can run the Python engine.
};

}  // namespace opferry
