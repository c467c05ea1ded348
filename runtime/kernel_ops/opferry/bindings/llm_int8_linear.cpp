#include "opferry/kernel_ops/llm_int8_linear.h"

#include "opferry/binding.h"

OPFERRY_BINDINGS(module) { module.def("llm_int8_linear", &opferry::llm_int8_linear); }
