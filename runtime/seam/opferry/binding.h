// The seam, part 6: how the files of bindings/ start a Python module.
#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "opferry/tensor.h"

namespace opferry::target {

struct Module {
  /// Offers `function` to Python. It takes and returns tensors, dtypes, numbers and strings, and
  /// optionals, tuples and vectors of these.
  template <typename Function>
  Module& def(const char* name, Function function);
};

}  // namespace opferry::target

/// Stands before the body that fills the module. The build names it with `_target.NAME_MACRO`.
#define OPFERRY_BINDINGS(variable) void opferry_bind(opferry::target::Module& variable)
