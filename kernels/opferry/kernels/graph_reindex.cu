// The centres and the neighbours are taken as one list. A hash table finds where each id first
// appears in it, by an atomic minimum, whose result no schedule can change. A node's number is how
// many first appearances come before its own.
#include "opferry/kernels/graph_reindex.h"

#include "opferry/kernels/detail/device.cuh"
#include "opferry/kernels/detail/host.h"
#include "opferry/kernels/detail/marks.cuh"

namespace opferry::kernels {
namespace {

using namespace detail;

constexpr uint32_t kFree = ~0U;

struct Ids {
  ConstIndices centres;
  ConstIndices neighbours;
  uint32_t centre_count;
  uint32_t count;

  __device__ int64_t operator[](uint32_t i) const {
    return i < centre_count ? centres[i] : neighbours[i - centre_count];
  }
};

/// A slot holds a position in the list and not an id, so no id has to stand for "free".
__global__ void graph_reindex_insert(Ids ids, uint32_t* table, uint32_t mask, uint32_t* slots) {
  if (thread_in_grid() >= ids.count) return;
  const auto position = static_cast<uint32_t>(thread_in_grid());
  const int64_t id = ids[position];
  // Ids are mostly small and dense. Trying the low bits first keeps those together in the cache,
  // with no collision.
  auto slot = static_cast<uint32_t>(id) & mask;
  for (uint32_t other_slot = scramble(id);; slot = other_slot++ & mask) {
    uint32_t holder = __ldcg(table + slot);  // Spares a frequent id its atomics.
    if (holder == kFree) holder = atomicCAS(table + slot, kFree, position);
    if (holder == kFree) break;
    if (ids[holder] != id) continue;
    if (position < holder) atomicMin(table + slot, position);
    break;
  }
  slots[position] = slot;
}

/// Turns each slot in `firsts` into the position that it holds.
__global__ void graph_reindex_mark(Ids ids, const uint32_t* table, uint32_t* firsts, Marks marks) {
  const int64_t position = thread_in_grid();
  bool is_first = false;
  if (position < ids.count) {
    const uint32_t first = table[firsts[position]];
    firsts[position] = first;
    is_first = first == position;
  }
  marks.set(position, is_first);
}

__global__ void graph_reindex_number(Ids ids, const uint32_t* firsts, Marks marks, Indices sources,
                                     Indices nodes, int64_t* node_count) {
  if (thread_in_grid() >= ids.count) return;
  const auto position = static_cast<uint32_t>(thread_in_grid());
  const uint32_t first = firsts[position];
  const uint32_t number = marks.before(first);
  if (first == position) nodes.set(number, ids[position]);
  if (position >= *marks.total()) nodes.set(position, -1);
  if (position >= ids.centre_count) sources.set(position - ids.centre_count, number);
  if (position + 1 == ids.centre_count) {
    const bool are_distinct = first == position && number == position;
    *node_count = are_distinct ? int64_t{*marks.total()} : kRepeatedCentre;
  }
}

/// `ends` has the running totals of `counts`.
__global__ void graph_reindex_destinations(GraphReindex arguments, const uint32_t* ends,
                                           Indices destinations, int64_t* node_count) {
  const int64_t i = thread_in_grid();
  const auto lists = static_cast<uint32_t>(arguments.edge_types * arguments.centre_count);
  if (i < arguments.edge_count) {
    const uint32_t list = first_above(ends, 0, lists, static_cast<uint32_t>(i));
    destinations.set(i, list % static_cast<uint32_t>(arguments.centre_count));
  }
  // No total can wrap around before one has been too large.
  if (i < lists && (arguments.counts[i] < 0 || ends[i] > arguments.edge_count ||
                    (i + 1 == lists && ends[i] < arguments.edge_count))) {
    *node_count = kCountsDoNotFit;
  }
}

void check_arguments(const GraphReindex& arguments) {
  require_dtype("graph_reindex: an id", arguments.dtype, {Dtype::kInt32, Dtype::kInt64});
  require(arguments.centre_count > 0 && arguments.edge_types > 0,
          "graph_reindex: there must be at least one centre, and a count for each");
  require_sizes("graph_reindex", {arguments.edge_count});
  require_sizes("graph_reindex", {arguments.centre_count, arguments.edge_types});
  require_listable("graph_reindex", arguments.centre_count + arguments.edge_count, "ids");
  require_listable("graph_reindex", arguments.centre_count * arguments.edge_types, "counts");
}

}  // namespace

void graph_reindex_padded(const Context& context, const GraphReindex& arguments,
                          int64_t* node_count) {
  check_arguments(arguments);
  const bool wide = arguments.dtype == Dtype::kInt64;
  const int64_t count = arguments.centre_count + arguments.edge_count;
  const int64_t lists = arguments.edge_types * arguments.centre_count;
  const Ids ids = {{arguments.centres, wide},
                   {arguments.neighbours, wide},
                   static_cast<uint32_t>(arguments.centre_count),
                   static_cast<uint32_t>(count)};
  const int64_t slot_count = int64_t{1} << bits_below(count + count / 2);

  Scratch scratch(context);
  auto* table = scratch.take_filled<uint32_t>(slot_count, 0xFF);
  auto* firsts = scratch.take<uint32_t>(count);
  auto* ends = scratch.take<uint32_t>(lists);
  const Marks marks(scratch, count);
  const unsigned blocks = blocks_for(count);
  graph_reindex_insert<<<blocks, kBlockSize, 0, context.stream>>>(
      ids, table, static_cast<uint32_t>(slot_count - 1), firsts);
  graph_reindex_mark<<<blocks, kBlockSize, 0, context.stream>>>(ids, table, firsts, marks);
  marks.count(context);
  graph_reindex_number<<<blocks, kBlockSize, 0, context.stream>>>(
      ids, firsts, marks, {arguments.sources, wide}, {arguments.nodes, wide}, node_count);
  running_totals(context, reinterpret_cast<const uint32_t*>(arguments.counts), ends, lists);
  graph_reindex_destinations<<<blocks_for(std::max(arguments.edge_count, lists)), kBlockSize, 0,
                               context.stream>>>(arguments, ends, {arguments.destinations, wide},
                                                 node_count);
  check_launch("graph_reindex");
}

int64_t graph_reindex(const Context& context, const GraphReindex& arguments) {
  check_arguments(arguments);
  require(!is_capturing(context), "graph_reindex: only the padded form can be captured in a graph");
  Scratch scratch(context);
  auto* on_device = scratch.take<int64_t>(1);
  graph_reindex_padded(context, arguments, on_device);
  const int64_t node_count = read_back(context, on_device, "graph_reindex");
  require(node_count != kRepeatedCentre, "graph_reindex: the centres are not distinct");
  require(node_count != kCountsDoNotFit,
          "graph_reindex: the counts must not be negative, and must add up to ",
          arguments.edge_count);
  return node_count;
}

}  // namespace opferry::kernels
