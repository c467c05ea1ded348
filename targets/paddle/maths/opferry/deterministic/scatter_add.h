// scatter_add, on the kernel library's kernel while determinism is asked for.
#pragma once

#include "opferry/kernel_ops/scatter_add.h"
#include "opferry/ops.h"
#include "opferry/ops/routes.h"

OPFERRY_DETAIL_OPEN_ROUTE(scatter_add, kernel_ops::scatter_add_)
