#include "opferry/kernels/ring.h"

#include <dlfcn.h>
#include <nccl.h>

#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>

#include "opferry/kernels/detail/host.h"

namespace opferry::kernels {
namespace detail {

struct RingState {
  Ring ring;
  std::mutex mutex;  ///< A communicator takes one call at a time.
  ncclComm_t communicator = nullptr;
  int device = -1;
};

struct Rings {
  std::mutex mutex;
  std::map<int64_t, std::shared_ptr<RingState>> by_id;
};

// Each module has its own copy of this file. The dynamic linker gives them all one variable, since
// it is in a visible inline function. Rename the function whenever these types change.
__attribute__((visibility("default"))) inline Rings& rings_v1() {
  static Rings& rings = *new Rings;
  return rings;
}

}  // namespace detail

namespace {

using namespace detail;
using Clock = std::chrono::steady_clock;

/// From the framework's NCCL if that is loaded: a process should have only one.
void* nccl_symbol(const char* name) {
  static void* const library = [] {
    void* opened = dlopen("libnccl.so.2", RTLD_NOW);
    if (opened == nullptr) fail<std::runtime_error>("NCCL cannot be loaded: ", dlerror());
    return opened;
  }();
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) fail<std::runtime_error>("this NCCL is too old to have ", name);
  return symbol;
}

#define OPFERRY_NCCL(name) reinterpret_cast<decltype(&(name))>(nccl_symbol(#name))

std::shared_ptr<RingState> find_state(int64_t id) {
  Rings& rings = rings_v1();
  const std::lock_guard lock(rings.mutex);
  const auto found = rings.by_id.find(id);
  return found == rings.by_id.end() ? nullptr : found->second;
}

std::shared_ptr<RingState> checked_state(const char* operation, const RingPlace& place) {
  std::shared_ptr<RingState> state = find_state(place.ring);
  require(state != nullptr, operation, ": there is no ring ", place.ring);
  require(place.rank == state->ring.rank && place.ranks == state->ring.ranks, operation,
          ": this process is rank ", state->ring.rank, " of ", state->ring.ranks, " in ring ",
          place.ring, ", not rank ", place.rank, " of ", place.ranks);
  return state;
}

constexpr std::string_view kDigits = "0123456789abcdef";

ncclUniqueId parse_token(const char* operation, const std::string& token) {
  ncclUniqueId id;
  require(token.size() == 2 * sizeof(id) && token.find_first_not_of(kDigits) == std::string::npos,
          operation, ": the ring's token did not come from new_ring_token()");
  for (size_t i = 0; i < sizeof(id); ++i)
    id.internal[i] = static_cast<char>(std::stoi(token.substr(2 * i, 2), nullptr, 16));
  return id;
}

/// One operator's use of a ring. No call into NCCL blocks, so each wait has a deadline.
class Turn {
 public:
  Turn(const Context& context, const char* operation, const RingPlace& place)
      : operation_(operation),
        id_(place.ring),
        state_(checked_state(operation, place)),
        lock_(state_->mutex),
        deadline_(Clock::now() + state_->ring.patience) {
    if (state_->communicator == nullptr) connect(context);
    require(state_->device == current_device(), operation, ": ring ", id_, " is on GPU ",
            state_->device, ", not on GPU ", current_device());
  }

  ncclComm_t communicator() const { return state_->communicator; }

  /// Waits until the call that returned `status` has been queued. A failure drops the communicator.
  void finish(ncclResult_t status) const {
    const auto poll = OPFERRY_NCCL(ncclCommGetAsyncError);
    while (status == ncclInProgress && Clock::now() < deadline_) {
      std::this_thread::yield();
      if (const ncclResult_t failure = poll(communicator(), &status)) status = failure;
    }
    if (status == ncclSuccess) return;
    if (communicator() != nullptr)
      OPFERRY_NCCL(ncclCommAbort)(std::exchange(state_->communicator, nullptr));
    if (status == ncclInProgress) give_up("the other ranks");
    fail<std::runtime_error>(operation_, ": NCCL error in ring ", id_, ": ",
                             OPFERRY_NCCL(ncclGetErrorString)(status));
  }

 private:
  void connect(const Context& context) const {
    const Ring& ring = state_->ring;
    const auto ask = ring.token ? ring.token : new_ring_token;
    std::string token = ask();
    for (; token.empty(); token = ask()) {
      if (Clock::now() >= deadline_) give_up("the token");
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    const ncclUniqueId unique_id = parse_token(operation_, token);
    require(!is_capturing(context), operation_, ": use ring ", id_,
            " once before capturing it in a graph");
    state_->device = current_device();
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    const ncclResult_t status = OPFERRY_NCCL(ncclCommInitRankConfig)(
        &state_->communicator, ring.ranks, unique_id, ring.rank, &config);
    finish(status == ncclSuccess ? ncclInProgress : status);
  }

  [[noreturn]] void give_up(const char* awaited) const {
    fail<std::runtime_error>(operation_, ": rank ", state_->ring.rank, " of ring ", id_, " waited ",
                             state_->ring.patience.count(), " ms for ", awaited);
  }

  const char* operation_;
  int64_t id_;
  std::shared_ptr<RingState> state_;
  std::lock_guard<std::mutex> lock_;
  Clock::time_point deadline_;
};

}  // namespace

std::string new_ring_token() {
  ncclUniqueId id;
  if (const ncclResult_t status = OPFERRY_NCCL(ncclGetUniqueId)(&id))
    fail<std::runtime_error>("NCCL error: ", OPFERRY_NCCL(ncclGetErrorString)(status));
  std::string token;
  for (const unsigned char byte : id.internal) token += {kDigits[byte / 16], kDigits[byte % 16]};
  return token;
}

void register_ring(int64_t id, Ring ring) {
  require(ring.rank >= 0 && ring.rank < ring.ranks, "register_ring: there is no rank ", ring.rank,
          " among ", ring.ranks);
  require(ring.ranks == 1 || ring.token, "register_ring: several ranks need a token");
  auto state = std::make_shared<RingState>();
  state->ring = std::move(ring);
  Rings& rings = rings_v1();
  const std::lock_guard lock(rings.mutex);
  require(rings.by_id.emplace(id, state).second, "register_ring: there is a ring ", id, " already");
}

void forget_ring(int64_t id) {
  const std::shared_ptr<RingState> state = find_state(id);
  require(state != nullptr, "forget_ring: there is no ring ", id);
  const std::scoped_lock lock(state->mutex, rings_v1().mutex);
  rings_v1().by_id.erase(id);
  if (state->communicator == nullptr) return;
  // Aborting needs nothing from the other ranks, but would cut short the work that is queued.
  const int device = current_device();
  check(cudaSetDevice(state->device), "forget_ring");
  const cudaError_t status = cudaDeviceSynchronize();
  OPFERRY_NCCL(ncclCommAbort)(std::exchange(state->communicator, nullptr));
  check(cudaSetDevice(device), "forget_ring");
  check(status, "forget_ring");
}

std::optional<RingPlace> place_in_ring(int64_t id) {
  const std::shared_ptr<RingState> state = find_state(id);
  if (state == nullptr) return std::nullopt;
  return RingPlace{id, state->ring.rank, state->ring.ranks};
}

void check_place(const char* operation, const RingPlace& place) { checked_state(operation, place); }

void all_gather(const Context& context, const RingPlace& place, const void* x, int64_t bytes,
                void* out) {
  require_sizes("all_gather", {bytes});
  const Turn turn(context, "all_gather", place);
  turn.finish(
      OPFERRY_NCCL(ncclAllGather)(x, out, bytes, ncclUint8, turn.communicator(), context.stream));
}

void all_reduce(const Context& context, const RingPlace& place, const void* x, int64_t count,
                Dtype dtype, Reduction reduction, void* out) {
  // In the orders of Dtype and Reduction.
  constexpr ncclDataType_t kTypes[] = {ncclUint8,   ncclUint8,  ncclInt8,    ncclNumTypes,
                                       ncclInt32,   ncclInt64,  ncclFloat16, ncclBfloat16,
                                       ncclFloat32, ncclFloat64};
  constexpr ncclRedOp_t kReductions[] = {ncclSum, ncclAvg, ncclProd, ncclMin, ncclMax};
  require_sizes("all_reduce", {count});
  require(dtype != Dtype::kInt16, "all_reduce: NCCL has no int16");
  if (dtype == Dtype::kBool) {
    require(reduction != Reduction::kAverage, "all_reduce: bools have no average");
    if (reduction == Reduction::kSum) reduction = Reduction::kMaximum;  // A sum could wrap to 0.
  }
  const Turn turn(context, "all_reduce", place);
  turn.finish(OPFERRY_NCCL(ncclAllReduce)(x, out, count, kTypes[static_cast<int>(dtype)],
                                          kReductions[static_cast<int>(reduction)],
                                          turn.communicator(), context.stream));
}

}  // namespace opferry::kernels
