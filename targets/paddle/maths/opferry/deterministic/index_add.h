// index_add, on the kernel library's kernel while determinism is asked for.
#pragma once

#include "opferry/kernel_ops/index_add.h"
#include "opferry/ops.h"
#include "opferry/ops/routes.h"

OPFERRY_DETAIL_OPEN_ROUTE(index_add, kernel_ops::index_add_)
