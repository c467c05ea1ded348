#pragma once

// g++, Clang and nvcc each have their own way to say where an error is and what led to it.

#include <string>
#include <string_view>
#include <vector>

#include "lib/base/files.h"

namespace opferry {

struct CompilerError {
  struct Place {
    fs::path file;
    unsigned line = 0;
  };

  std::string message;
  /// Where it is, and then the calls and includes that led there.
  std::vector<Place> places;
};

std::vector<CompilerError> read_compiler_errors(std::string_view output);

}  // namespace opferry
