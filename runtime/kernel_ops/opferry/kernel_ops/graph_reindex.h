// Numbering the nodes of a sampled subgraph, as paddle.geometric.reindex_graph does.
#pragma once

#include <cstdint>
#include <tuple>

#include "opferry/kernel_ops/call.h"
#include "opferry/kernels/graph_reindex.h"

namespace opferry {
namespace detail {

/// Gives the sources, the destinations, the padded nodes, and what `launch(context, arguments)`
/// does.
template <typename Launch>
auto reindex(const Tensor& centres, const Tensor& neighbours, const Tensor& counts,
             const Launch& launch) {
  OPFERRY_CHECK_VALUE(
      opferry::dim(centres) == 1 && opferry::dim(neighbours) == 1 && opferry::dim(counts) == 1,
      "graph_reindex() expects three vectors");
  detail::require_same_dtype(centres, neighbours, "graph_reindex");
  OPFERRY_CHECK_VALUE(opferry::dtype(counts) == kInt, "graph_reindex() expects int32 counts");
  const int64_t centre_count = opferry::numel(centres);
  const int64_t edge_count = opferry::numel(neighbours);
  OPFERRY_CHECK_VALUE(
      centre_count > 0 && opferry::numel(counts) % centre_count == 0,
      "graph_reindex() expects at least one centre, and a count for each centre and "
      "type of edge");
  const Tensor inputs[] = {opferry::contiguous(centres), detail::packed_beside(centres, neighbours),
                           detail::packed_beside(centres, counts)};
  const Tensor sources = opferry::new_empty(centres, {edge_count});
  const Tensor destinations = opferry::new_empty(centres, {edge_count});
  const Tensor nodes = opferry::new_empty(centres, {centre_count + edge_count});
  const kernels::GraphReindex arguments = {
      opferry::data(inputs[0]),
      centre_count,
      opferry::data(inputs[1]),
      edge_count,
      opferry::data<int32_t>(inputs[2]),
      opferry::numel(counts) / centre_count,
      detail::kernel_dtype(opferry::dtype(centres), "graph_reindex"),
      opferry::data(sources),
      opferry::data(destinations),
      opferry::data(nodes)};
  const auto found = detail::run_kernel(
      "graph_reindex", centres,
      [&](const kernels::Context& context) { return launch(context, arguments); });
  return std::tuple(sources, destinations, nodes, found);
}

}  // namespace detail

/// Each edge's source and destination among the nodes, and the nodes. It waits for the stream.
inline std::tuple<Tensor, Tensor, Tensor> graph_reindex(const Tensor& centres,
                                                        const Tensor& neighbours,
                                                        const Tensor& counts) {
  const auto [sources, destinations, nodes, count] =
      detail::reindex(centres, neighbours, counts,
                      [](const kernels::Context& context, const kernels::GraphReindex& arguments) {
                        return kernels::graph_reindex(context, arguments);
                      });
  return {sources, destinations, opferry::clone(opferry::narrow(nodes, 0, 0, count))};
}

/// The same with no wait, so a graph can capture it. The nodes end in -1s, and a 0-d tensor has
/// their number: or kernels::kRepeatedCentre, or kernels::kCountsDoNotFit.
inline std::tuple<Tensor, Tensor, Tensor, Tensor> graph_reindex_padded(const Tensor& centres,
                                                                       const Tensor& neighbours,
                                                                       const Tensor& counts) {
  return detail::reindex(
      centres, neighbours, counts,
      [&](const kernels::Context& context, const kernels::GraphReindex& arguments) {
        Tensor count = opferry::new_empty(centres, {}, kLong);
        kernels::graph_reindex_padded(context, arguments, opferry::data<int64_t>(count));
        return count;
      });
}

}  // namespace opferry
