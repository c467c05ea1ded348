// Devices, streams, events, checks, library handles, memory, random numbers, graphs and NVTX.
// Device-side helpers are apart, as in PyTorch: cuda/atomics.h, cuda/warp.h, cuda/tensor_info.h.
#pragma once

// Code written for ATen gets these without asking.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include "opferry/context.h"
#include "opferry/cuda/check.h"
#include "opferry/cuda/event.h"
#include "opferry/cuda/kernel.h"
#include "opferry/cuda/stream.h"
#include "opferry/device_guard.h"
#include "opferry/device_of.h"
#include "opferry/tensor.h"

// A port has each of these only if its code uses a name from it. After you write such a name by
// hand, `opferry convert` brings the header.
#if __has_include("opferry/cuda/device.h")
#include "opferry/cuda/device.h"
#endif
#if __has_include("opferry/cuda/generator.h")
#include "opferry/cuda/generator.h"
#endif
#if __has_include("opferry/cuda/graph.h")
#include "opferry/cuda/graph.h"
#endif
#if __has_include("opferry/cuda/handles.h")
#include "opferry/cuda/handles.h"
#endif
#if __has_include("opferry/cuda/memory.h")
#include "opferry/cuda/memory.h"
#endif
#if __has_include("opferry/cuda/philox.h")
#include "opferry/cuda/philox.h"
#endif
#if __has_include("opferry/cuda/stream_guard.h")
#include "opferry/cuda/stream_guard.h"
#endif
#if __has_include("opferry/cuda/tensor.h")
#include "opferry/cuda/tensor.h"
#endif
#if __has_include("opferry/nvtx.h")
#include "opferry/nvtx.h"
#endif
