// The int8 matrix product, by cuBLASLt.
#pragma once

#include <cstdint>

#include "opferry/kernels/context.h"

namespace opferry::kernels::detail {

/// What the tensor cores need `outputs`, `inputs` and every address to be a multiple of.
constexpr int kInt8Alignment = 16;

/// product[rows, outputs] = x[rows, inputs] * transposed weight[outputs, inputs]
void int8_product(const Context& context, const int8_t* x, const int8_t* weight, int32_t* product,
                  int64_t rows, int64_t outputs, int64_t inputs);

}  // namespace opferry::kernels::detail
