// unique, on the kernel library's kernel while determinism is asked for.
#pragma once

#include "opferry/kernel_ops/unique.h"
#include "opferry/ops/unique.h"

OPFERRY_DETAIL_OPEN_ROUTE(unique, kernel_ops::distinct_slices)
