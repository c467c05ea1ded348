// The PyTorch release whose behaviour the runtime reproduces, for tests of TORCH_VERSION_*.
#pragma once

#define OPFERRY_TORCH_VERSION_MAJOR 2
#define OPFERRY_TORCH_VERSION_MINOR 11
#define OPFERRY_TORCH_VERSION_PATCH 0
