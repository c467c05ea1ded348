// The few operators that code around a kernel needs. TVM FFI itself has none.
#pragma once

#include "opferry/ops/adding.h"
#include "opferry/ops/indexing.h"
#include "opferry/tensor.h"
