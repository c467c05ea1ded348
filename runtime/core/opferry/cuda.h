// Devices, streams, events, checks, library handles, memory, random numbers, graphs and NVTX.
// Device-side helpers are apart, as in PyTorch: cuda/atomics.h, cuda/warp.h, cuda/tensor_info.h.
#pragma once

#include "opferry/context.h"
#include "opferry/cuda/check.h"
#include "opferry/cuda/device.h"
#include "opferry/cuda/event.h"
#include "opferry/cuda/generator.h"
#include "opferry/cuda/graph.h"
#include "opferry/cuda/handles.h"
#include "opferry/cuda/kernel.h"
#include "opferry/cuda/memory.h"
#include "opferry/cuda/stream.h"
#include "opferry/cuda/stream_guard.h"
#include "opferry/cuda/tensor.h"
#include "opferry/device_guard.h"
#include "opferry/device_of.h"
#include "opferry/nvtx.h"
#include "opferry/tensor.h"
