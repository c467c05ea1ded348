// layer_norm, on the kernel library's kernel while determinism is asked for.
#pragma once

#include "opferry/kernel_ops/layer_norm.h"
#include "opferry/ops/layer_norm.h"

OPFERRY_DETAIL_OPEN_ROUTE(layer_norm, opferry::native_layer_norm)
