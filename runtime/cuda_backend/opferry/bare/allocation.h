// A block of memory, whoever owns it. Needs no CUDA toolkit.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace opferry::bare {

struct Allocation {
  void* address = nullptr;
  size_t bytes = 0;
  /// Each says whether some work that uses the block, on a stream other than its own, is over.
  std::vector<std::function<bool()>> holds = {};
  /// Whether code outside the target has had it, and so may have changed its deleter.
  bool was_handed_out = false;

  void* ptr() const { return address; }
  bool is_held() const {
    return !std::all_of(holds.begin(), holds.end(), [](const auto& is_over) { return is_over(); });
  }
};

using AllocationDeleter = std::function<void(Allocation*)>;

}  // namespace opferry::bare
