// How the files of bindings/ start a Python module on this target.
#pragma once

#include "opferry/extension.h"

#define OPFERRY_BINDINGS(variable) PYBIND11_MODULE(PADDLE_EXTENSION_NAME, variable)
