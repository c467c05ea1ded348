// Tensor maths and indexing: Paddle's kernels, made to give PyTorch's results. These are the
// common operators; each of the other headers in ops/ is included only where it is needed.
#pragma once

#include "opferry/tensor.h"

// A port has each of these only if its code uses a name from it. After you write such a name by
// hand, `opferry convert` brings the header.
#if __has_include("opferry/context.h")
#include "opferry/context.h"
#endif
#if __has_include("opferry/ops/arithmetic.h")
#include "opferry/ops/arithmetic.h"
#endif
#if __has_include("opferry/ops/comparison.h")
#include "opferry/ops/comparison.h"
#endif
#if __has_include("opferry/ops/gather.h")
#include "opferry/ops/gather.h"
#endif
#if __has_include("opferry/ops/indexing.h")
#include "opferry/ops/indexing.h"
#endif
#if __has_include("opferry/ops/joining.h")
#include "opferry/ops/joining.h"
#endif
#if __has_include("opferry/ops/linspace.h")
#include "opferry/ops/linspace.h"
#endif
#if __has_include("opferry/ops/matmul.h")
#include "opferry/ops/matmul.h"
#endif
#if __has_include("opferry/ops/operand.h")
#include "opferry/ops/operand.h"
#endif
#if __has_include("opferry/ops/reductions.h")
#include "opferry/ops/reductions.h"
#endif
#if __has_include("opferry/ops/slices.h")
#include "opferry/ops/slices.h"
#endif
#if __has_include("opferry/ops/sorting.h")
#include "opferry/ops/sorting.h"
#endif
#if __has_include("opferry/ops/statistics.h")
#include "opferry/ops/statistics.h"
#endif
#if __has_include("opferry/ops/unary.h")
#include "opferry/ops/unary.h"
#endif
