// The GPU seam is the one that Paddle's users get. Below it lies the double, paddle_gpu.h.
#pragma once

#define PADDLE_WITH_CUDA
#include "../../../../targets/paddle/backend/opferry/target/gpu.h"
