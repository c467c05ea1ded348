// The tensor half of the runtime: all but maths, streams and Python. Needs no CUDA toolkit.
#pragma once

// Code written for ATen gets these without asking.
#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <complex>
#include <condition_variable>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <iomanip>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <shared_mutex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "opferry/copies.h"
#include "opferry/deprecated.h"
#include "opferry/dispatch.h"
#include "opferry/dtype_names.h"
#include "opferry/empty.h"
#include "opferry/factories.h"
#include "opferry/metadata.h"
#include "opferry/views.h"
#include "opferry/write.h"

// A port has each of these only if its code uses a name from it. After you write such a name by
// hand, `opferry convert` brings the header.
#if __has_include("opferry/accessor.h")
#include "opferry/accessor.h"
#endif
#if __has_include("opferry/accumulate.h")
#include "opferry/accumulate.h"
#endif
#if __has_include("opferry/parallel.h")
#include "opferry/parallel.h"
#endif
#if __has_include("opferry/tensor_checks.h")
#include "opferry/tensor_checks.h"
#endif
#if __has_include("opferry/utility.h")
#include "opferry/utility.h"
#endif
