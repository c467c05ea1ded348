// The way for few distinct values: collect them in a hash table, sort only those, and look each
// element up again. The atomics are on integers, so no schedule changes a result.
#include "opferry/kernels/detail/host.h"
#include "opferry/kernels/detail/sort.h"
#include "opferry/kernels/unique/keys.cuh"

namespace opferry::kernels::detail {
namespace {

using Word = unsigned long long;  // The type of CUDA's atomics.

// An input that has this key, or a NaN, is sorted instead.
constexpr uint8_t kFreeByte = 0xA5;
constexpr Word kFree = 0x0101'0101'0101'0101ULL * kFreeByte;

constexpr int64_t kMostSlots = 1 << 20;
constexpr int kLongestProbe = 64;
constexpr int kBatch = 4;
constexpr int kTalliesInBlock = 2048;
constexpr int kThreads = 512;

// A sample of as many values as the largest table takes would have about 32 repeats.
constexpr int kSampleSize = 4096;
constexpr uint32_t kFewestRepeats = 8;

struct alignas(16) Slot {
  Word key;
  uint32_t rank;
};

/// Starts as zeros.
struct Survey {
  Word inverted_least;
  Word most;
  uint32_t distinct;
  uint32_t gave_up;
  uint32_t repeats_in_sample;
};

enum class Insertion : uint8_t { kFound, kAdded, kFailed };

struct Table {
  Slot* slots;
  uint32_t mask;
  uint32_t capacity;
  uint64_t* keys;         ///< [capacity], in the order that they came in
  uint32_t* slot_of_key;  ///< [capacity]
  Survey* survey;

  __device__ Insertion insert(Word key) const {
    if (key == kFree) return Insertion::kFailed;
    uint32_t slot = scramble(key) & mask;
    for (int probe = 0; probe < kLongestProbe; ++probe, slot = (slot + 1) & mask) {
      // A key never changes, so only "free" can be out of date in L1.
      Word holder = slots[slot].key;
      if (holder == kFree) {
        if (__ldcg(&survey->gave_up) != 0) return Insertion::kFailed;
        holder = __ldcg(&slots[slot].key);
      }
      if (holder == kFree) holder = atomicCAS(&slots[slot].key, kFree, key);
      if (holder == key) return Insertion::kFound;
      if (holder != kFree) continue;
      const uint32_t number = atomicAdd(&survey->distinct, 1);
      if (number >= capacity) return Insertion::kFailed;
      keys[number] = key;
      slot_of_key[number] = slot;
      return Insertion::kAdded;
    }
    return Insertion::kFailed;
  }

  __device__ uint32_t rank_of(Word key) const {
    for (uint32_t slot = scramble(key) & mask;; slot = (slot + 1) & mask) {
      const auto found = Pack<Word, 2>::load(&slots[slot].key);
      if (found[0] == key) return static_cast<uint32_t>(found[1]);
    }
  }
};

/// Calls `visit(i, key)` for every element, with several loads in flight.
template <typename Visit>
__device__ void for_each_key(const Elements& elements, int64_t count, const Visit& visit) {
  const int64_t stride = int64_t{gridDim.x} * blockDim.x;
  for (int64_t first = thread_in_grid(); first < count; first += kBatch * stride) {
    uint64_t bits[kBatch];
#pragma unroll
    for (int i = 0; i < kBatch; ++i) bits[i] = elements.bits(min(first + i * stride, count - 1));
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      if (first + i * stride < count) visit(first + i * stride, elements.key_of(bits[i]));
    }
  }
}

/// Shows whether the table is worth trying, and keeps the whole grid from racing to insert the
/// frequent keys.
__global__ void unique_sample(Elements elements, int64_t count, Table table) {
  const Word key = elements.key(scramble(thread_in_grid()) % count);
  if (table.insert(key) == Insertion::kFound) atomicAdd(&table.survey->repeats_in_sample, 1);
}

/// Goes on finding the range of the keys after it has given up on the table.
__global__ void __launch_bounds__(kThreads)
    unique_collect(Elements elements, int64_t count, Table table) {
  Word inverted_least = 0;
  Word most = 0;
  bool collecting = table.survey->repeats_in_sample >= kFewestRepeats;
  for_each_key(elements, count, [&](int64_t, Word key) {
    inverted_least = max(inverted_least, ~key);
    most = max(most, key);
    if (!collecting) return;
    collecting = !elements.is_nan(key) && table.insert(key) != Insertion::kFailed;
    if (!collecting && __ldcg(&table.survey->gave_up) == 0) atomicExch(&table.survey->gave_up, 1);
  });
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    inverted_least = max(inverted_least, __shfl_xor_sync(kWholeWarp, inverted_least, distance));
    most = max(most, __shfl_xor_sync(kWholeWarp, most, distance));
  }
  if (threadIdx.x % kWarpSize != 0) return;
  atomicMax(&table.survey->inverted_least, inverted_least);
  atomicMax(&table.survey->most, most);
}

struct Tally {
  uint32_t count;
  uint32_t first;

  __device__ static Tally none() { return {0, ~0U}; }
  __device__ void add(uint32_t more, uint32_t position) {
    atomicAdd(&count, more);
    atomicMin(&first, position);
  }
};

__global__ void unique_rank(Table table, uint32_t distinct, Tally* tallies) {
  const int64_t rank = thread_in_grid();
  if (rank >= distinct) return;
  table.slots[table.slot_of_key[rank]].rank = static_cast<uint32_t>(rank);
  tallies[rank] = Tally::none();
}

/// A block tallies in shared memory the ranks that claim a place there first. Frequent ones do, so
/// atomics in global memory seldom meet.
__global__ void __launch_bounds__(kThreads)
    unique_look_up(Elements elements, int64_t count, Table table, uint32_t distinct, Tally* tallies,
                   Indices inverse) {
  constexpr uint32_t kUnclaimed = ~0U;
  __shared__ Tally local[kTalliesInBlock];
  __shared__ uint32_t owners[kTalliesInBlock];
  const bool all_fit = distinct <= kTalliesInBlock;
  const uint32_t places = all_fit ? distinct : kTalliesInBlock;
  for (uint32_t place = threadIdx.x; place < places; place += kThreads) {
    local[place] = Tally::none();
    owners[place] = all_fit ? place : kUnclaimed;
  }
  __syncthreads();
  for_each_key(elements, count, [&](int64_t i, Word key) {
    const uint32_t rank = table.rank_of(key);
    inverse.set(i, rank);
    const uint32_t place = rank % kTalliesInBlock;
    const uint32_t owner = all_fit ? rank : atomicCAS(owners + place, kUnclaimed, rank);
    if (owner == rank || owner == kUnclaimed) {
      local[place].add(1, static_cast<uint32_t>(i));
    } else {
      tallies[rank].add(1, static_cast<uint32_t>(i));
    }
  });
  __syncthreads();
  for (uint32_t place = threadIdx.x; place < places; place += kThreads) {
    if (local[place].count > 0) tallies[owners[place]].add(local[place].count, local[place].first);
  }
}

__global__ void unique_write_tallies(Elements elements, const Tally* tallies, uint32_t distinct,
                                     Outputs outputs) {
  const int64_t rank = thread_in_grid();
  if (rank >= distinct) return;
  const Tally tally = tallies[rank];
  elements.write(outputs.values, rank, elements.bits(tally.first));
  outputs.first.set(rank, tally.first);
  outputs.counts.set(rank, tally.count);
}

int bit_length(uint64_t value) { return value == 0 ? 0 : 64 - __builtin_clzll(value); }

}  // namespace

bool unique_by_hashing(const Context& context, const Unique& arguments, const RoomFor& room_for,
                       KeyRange& range) {
  const int64_t count = arguments.count;
  const Elements elements(arguments.input, arguments.dtype);
  const int64_t slot_count = std::min(kMostSlots, int64_t{1} << bits_below(count / 2));
  const int64_t capacity = slot_count / 4;
  Scratch scratch(context);
  Buffers<uint64_t> keys = {scratch.take<uint64_t>(capacity), scratch.take<uint64_t>(capacity)};
  Buffers<uint32_t> slots = {scratch.take<uint32_t>(capacity), scratch.take<uint32_t>(capacity)};
  Table table = {scratch.take_filled<Slot>(slot_count, kFreeByte),
                 static_cast<uint32_t>(slot_count - 1),
                 static_cast<uint32_t>(capacity),
                 keys.current,
                 slots.current,
                 scratch.take_filled<Survey>(1, 0)};

  const auto blocks = static_cast<unsigned>(std::min<int64_t>(
      ceil_div(count, int64_t{kThreads} * kBatch), int64_t{4} * multiprocessor_count()));
  unique_sample<<<blocks_for(kSampleSize), kBlockSize, 0, context.stream>>>(elements, count, table);
  unique_collect<<<blocks, kThreads, 0, context.stream>>>(elements, count, table);
  check_launch("unique");
  const Survey survey = read_back(context, table.survey, "unique");
  if (survey.gave_up != 0 || survey.repeats_in_sample < kFewestRepeats) {
    range = {~survey.inverted_least, bit_length(survey.most - ~survey.inverted_least)};
    return false;
  }

  const uint32_t distinct = survey.distinct;
  sort_pairs(context, keys, slots, distinct, bit_length(survey.most ^ ~survey.inverted_least));
  table.slot_of_key = slots.current;
  auto* tallies = scratch.take<Tally>(distinct);
  unique_rank<<<blocks_for(distinct), kBlockSize, 0, context.stream>>>(table, distinct, tallies);
  const Outputs outputs(room_for(distinct), arguments.index_dtype);
  unique_look_up<<<blocks, kThreads, 0, context.stream>>>(elements, count, table, distinct, tallies,
                                                          outputs.inverse);
  unique_write_tallies<<<blocks_for(distinct), kBlockSize, 0, context.stream>>>(elements, tallies,
                                                                                distinct, outputs);
  check_launch("unique");
  return true;
}

}  // namespace opferry::kernels::detail
