// The shapes in which real extensions use PyTorch. One unit, since each costs a minute to compile.

#include "inc/common.h"
#include "inc/generic.h"

std::map<std::string, Case>& cases() {
  static std::map<std::string, Case> all;
  return all;
}

#include "edits.inc"
#include "macros.inc"
#include "names.inc"

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  for (const auto& [name, function] : cases()) m.def(name.c_str(), function);
  m.def(
      "write_strided",
      [](torch::Tensor out, double tiny, int64_t wide) {
        out.accessor<double, 2>()[1][0] = tiny;
        return out.stride(1) + wide;
      },
      py::arg("out"), py::arg("tiny") = 1e-300, py::arg("wide") = 1LL << 40);
}
