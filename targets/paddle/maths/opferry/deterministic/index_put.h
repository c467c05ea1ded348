// index_put, on the kernel library's kernel while determinism is asked for.
#pragma once

#include "opferry/kernel_ops/index_put.h"
#include "opferry/ops.h"
#include "opferry/ops/routes.h"

OPFERRY_DETAIL_OPEN_ROUTE(index_put, kernel_ops::accumulate_at)
