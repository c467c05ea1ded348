#include "paddle_gpu.h"
