// How the files of bindings/ start a Python module on this target.
#pragma once

#include "opferry/extension.h"

#define OPFERRY_BINDINGS(variable) OPFERRY_MODULE(OPFERRY_EXTENSION_NAME, variable)
