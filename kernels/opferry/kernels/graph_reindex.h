// Numbering the nodes of a sampled subgraph, as paddle.geometric.reindex_graph does.
#pragma once

#include <cstdint>

#include "opferry/kernels/context.h"

namespace opferry::kernels {

/// Centres {5, 2}, neighbours {7, 2, 7, 1} and counts {3, 1} give the nodes {5, 2, 7, 1}, the
/// sources {2, 1, 2, 3} and the destinations {0, 0, 0, 1}. Any value is a valid id.
struct GraphReindex {
  const void* centres;  ///< Distinct, and at least one.
  int64_t centre_count;
  const void* neighbours;  ///< [edge_count]
  int64_t edge_count;
  /// [edge_types, centre_count]: how many of the neighbours, in their order, belong to each centre.
  const int32_t* counts;
  int64_t edge_types;
  Dtype dtype;  ///< Of the ids and the three results: int32 or int64.

  void* sources;       ///< [edge_count]: each neighbour's position among the nodes
  void* destinations;  ///< [edge_count]: its centre's
  /// [centre_count + edge_count]: the centres, the other ids in order of first appearance, then -1.
  void* nodes;
};

/// In place of a number of nodes. The other results are then meaningless.
constexpr int64_t kRepeatedCentre = -1;
constexpr int64_t kCountsDoNotFit = -2;

/// Writes the number of nodes on the device, so a graph can capture it.
void graph_reindex_padded(const Context& context, const GraphReindex& arguments,
                          int64_t* node_count);

/// Waits for the stream and returns the number of nodes. Throws for the two faults above.
int64_t graph_reindex(const Context& context, const GraphReindex& arguments);

}  // namespace opferry::kernels
