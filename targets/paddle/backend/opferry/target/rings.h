// Paddle's process groups, as rings. opferry's runtime/seam/ has the contracts.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "opferry/kernels/ring.h"
#include "paddle/phi/core/distributed/collective/process_group.h"
#include "paddle/phi/core/distributed/store/store.h"
#include "paddle/phi/core/distributed/store/store_utils.h"

namespace opferry::target {

inline constexpr std::string_view kGroupNamePrefix = "_default_pg";
inline constexpr const char* kHowToMakeRings =
    "a ring id is the id of a group from paddle.distributed that has this process and another, or "
    "one given to register_ring";

/// The ring gets a communicator of its own: Paddle's is behind classes that only its GPU build
/// has, and orders its work on Paddle's streams.
inline std::optional<kernels::Ring> find_ring(int64_t id, std::string (*new_token)()) {
  const auto& groups = phi::distributed::ProcessGroupIdMap::GetInstance();
  const auto found = groups.find(static_cast<int>(id));
  if (found == groups.end() || found->first != id) {
    // Paddle makes no group for a process that is on its own.
    const char* processes = std::getenv("PADDLE_TRAINERS_NUM");
    const bool is_alone = processes == nullptr || std::string_view(processes) == "1";
    return id == 0 && is_alone ? std::optional(kernels::Ring{0, 1, nullptr}) : std::nullopt;
  }
  const int rank = found->second->GetRank();
  const auto token = [=, key = "opferry/ring/" + std::to_string(id)] {
    const auto store = phi::distributed::CreateOrGetGlobalTCPStore();
    if (!store->check(key)) {
      if (rank != 0) return std::string();
      const std::string made = new_token();
      store->set(key, {made.begin(), made.end()});
    }
    const auto bytes = store->get(key);
    return std::string(bytes.begin(), bytes.end());
  };
  return kernels::Ring{rank, found->second->GetSize(), token};
}

}  // namespace opferry::target
