// Rings of ranks, and the collectives on them. Every operator that takes a ring id comes here for
// its NCCL communicator, which is created on first use. NCCL itself is loaded then too.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "opferry/kernels/context.h"

namespace opferry::kernels {

/// What this process knows of a ring.
struct Ring {
  int rank;
  int ranks;
  /// Gives the one new_ring_token() that all ranks share, or "" to be asked again soon. A ring of
  /// one rank needs none.
  std::function<std::string()> token;
  /// For the token and for the other ranks. Then the operator throws.
  std::chrono::milliseconds patience = std::chrono::minutes(5);
};

/// Printable. The process that makes it must live until all ranks have joined.
std::string new_ring_token();

/// All modules of a process share the rings. An id is registered once, until it is forgotten.
void register_ring(int64_t id, Ring ring);
void forget_ring(int64_t id);

/// Where a caller believes it is.
struct RingPlace {
  int64_t ring;
  int rank;
  int ranks;
};

/// None if the ring is not registered.
std::optional<RingPlace> place_in_ring(int64_t id);

/// Throws for an unknown ring, or a rank or size that is not the ring's.
void check_place(const char* operation, const RingPlace& place);

/// `out` receives the ranks' bytes, in their order.
void all_gather(const Context& context, const RingPlace& place, const void* x, int64_t bytes,
                void* out);

enum class Reduction : uint8_t { kSum, kAverage, kProduct, kMinimum, kMaximum };

/// `out` may be `x`. The order of a sum is NCCL's.
void all_reduce(const Context& context, const RingPlace& place, const void* x, int64_t count,
                Dtype dtype, Reduction reduction, void* out);

}  // namespace opferry::kernels
