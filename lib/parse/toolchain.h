#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/rules/target.h"
#include "lib/support/files.h"

namespace opferry {

enum class Language : std::uint8_t { kCpp, kCuda };

/// Where the headers are that an extension is compiled against.
struct Toolchain {
  /// PyTorch is located, never imported. Throws Error if its headers or Python's are missing.
  static Toolchain locate(const fs::path& torch_root, const Target& target);

  /// The compiler's command up to the project's own flags, without and with PyTorch's headers.
  std::vector<std::string> command(Language language) const;
  std::vector<std::string> torch_command(Language language) const;

  fs::path torch_include;
  fs::path python_include;
  fs::path pybind_include;  ///< Empty where pybind11 is not installed by itself.
  fs::path cuda_root;       ///< Empty without a CUDA toolkit.
  /// The target's headers and macros, for files that are partly converted already.
  std::vector<std::string> target_flags;
  bool has_target_headers = false;
};

/// The folder that holds ATen/, given PyTorch's package, its include folder or site-packages.
/// Throws Error.
fs::path find_torch_include(const fs::path& root);

}  // namespace opferry
