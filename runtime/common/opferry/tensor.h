// The tensor half of the runtime: all but maths, streams and Python. Needs no CUDA toolkit.
#pragma once

// Code written for ATen gets these without asking.
#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "opferry/accessor.h"
#include "opferry/copies.h"
#include "opferry/empty.h"
#include "opferry/factories.h"
#include "opferry/metadata.h"
#include "opferry/views.h"
#include "opferry/write.h"
