// Lists and results that are not on the device are in host tensors.
#include <vector>

#include "entry.h"
#include "opferry/kernels/c_concat.h"
#include "opferry/kernels/graph_reindex.h"
#include "opferry/kernels/index_add.h"
#include "opferry/kernels/index_put.h"
#include "opferry/kernels/layer_norm.h"
#include "opferry/kernels/llm_int8_linear.h"
#include "opferry/kernels/scatter_add.h"
#include "opferry/kernels/unique.h"

using namespace opferry::kernels;

KERNEL_ENTRY(index_add, void* out, const void* source, Dtype dtype, const void* index,
             Dtype index_dtype, int64_t outer, int64_t rows, int64_t count, int64_t width,
             double alpha, int64_t* first_bad, bool any_order) {
  index_add(context, {out, source, dtype, index, index_dtype, outer, rows, count, width, alpha,
                      first_bad, any_order});
}

// `layout` has the output's sizes, then the index's, then its strides.
KERNEL_ENTRY(scatter_add, void* out, const void* source, Dtype dtype, const void* index,
             Dtype index_dtype, const int64_t* layout, int64_t rank, int dim, int64_t* first_bad) {
  const auto list = [&](int i) { return std::vector(layout + i * rank, layout + (i + 1) * rank); };
  scatter_add(context,
              {out, list(0), source, dtype, index, index_dtype, list(1), list(2), dim, first_bad});
}

// `indices` is [index_count, count].
KERNEL_ENTRY(index_put, void* out, const void* values, Dtype dtype, const char* indices,
             Dtype index_dtype, const int64_t* sizes, int index_count, int64_t outer, int64_t count,
             int64_t width, int64_t* first_bad) {
  IndexPut arguments = {out, values, dtype, {}, outer, count, width, first_bad};
  for (int i = 0; i < index_count; ++i)
    arguments.indices.push_back(
        {indices + i * count * size_of(index_dtype), index_dtype, sizes[i]});
  index_put_accumulate(context, arguments);
}

KERNEL_ENTRY(layer_norm, int64_t rows, int64_t width, Dtype dtype, Dtype parameter_dtype,
             const void* x, const void* weight, const void* bias, double epsilon, void* y,
             void* mean, void* rstd, void* variance) {
  layer_norm(
      context,
      {{rows, width, dtype, parameter_dtype}, x, weight, bias, epsilon, y, mean, rstd, variance});
}

KERNEL_ENTRY(layer_norm_backward, int64_t rows, int64_t width, Dtype dtype, Dtype parameter_dtype,
             const void* dy, const void* x, const void* weight, const void* mean, const void* rstd,
             void* dx, void* dweight, void* dbias) {
  layer_norm_backward(
      context,
      {{rows, width, dtype, parameter_dtype}, dy, x, weight, mean, rstd, dx, dweight, dbias});
}

KERNEL_ENTRY(unique, const void* input, Dtype dtype, int64_t count, int64_t width,
             Dtype index_dtype, void (*room_for)(int64_t, UniqueResults*)) {
  unique(context, {input, dtype, count, width, index_dtype}, [&](int64_t distinct) {
    UniqueResults results = {};
    room_for(distinct, &results);
    return results;
  });
}

KERNEL_ENTRY(unique_padded, const void* input, Dtype dtype, int64_t count, int64_t width,
             Dtype index_dtype, void* values, void* first, void* inverse, void* counts,
             int64_t* distinct) {
  unique_padded(context, {input, dtype, count, width, index_dtype},
                {values, first, inverse, counts}, distinct);
}

KERNEL_ENTRY(graph_reindex, const void* centres, int64_t centre_count, const void* neighbours,
             int64_t edge_count, const int32_t* counts, int64_t edge_types, Dtype dtype,
             void* sources, void* destinations, void* nodes, bool padded, int64_t* node_count) {
  const GraphReindex arguments = {centres,    centre_count, neighbours, edge_count,   counts,
                                  edge_types, dtype,        sources,    destinations, nodes};
  if (padded) return graph_reindex_padded(context, arguments, node_count);
  *node_count = graph_reindex(context, arguments);
}

KERNEL_ENTRY(llm_int8_linear, const void* x, Dtype dtype, const int8_t* weight, const float* scale,
             const void* bias, int64_t rows, int64_t outputs, int64_t inputs, float threshold,
             void* y) {
  llm_int8_linear(context, {x, dtype, weight, scale, bias, rows, outputs, inputs, threshold, y});
}

KERNEL_ENTRY(c_concat_reorder, int ranks, const void* gathered, int64_t rows, int64_t width,
             Dtype dtype, void* out) {
  c_concat_reorder(context, ranks, gathered, {rows, width, dtype}, out);
}

KERNEL_ENTRY(c_split_slice, int rank, int ranks, const void* x, int64_t rows, int64_t width,
             Dtype dtype, void* out) {
  c_split_slice(context, rank, ranks, x, {rows, width, dtype}, out);
}

KERNEL_ENTRY(c_concat, int64_t ring, int rank, int ranks, const void* x, int64_t rows,
             int64_t width, Dtype dtype, void* out) {
  c_concat(context, {ring, rank, ranks}, x, {rows, width, dtype}, out);
}

KERNEL_ENTRY(c_split, int64_t ring, int rank, int ranks, const void* x, int64_t rows, int64_t width,
             Dtype dtype, void* out) {
  c_split(context, {ring, rank, ranks}, x, {rows, width, dtype}, out);
}

KERNEL_ENTRY(all_gather, int64_t ring, int rank, int ranks, const void* x, int64_t bytes,
             void* out) {
  all_gather(context, {ring, rank, ranks}, x, bytes, out);
}

KERNEL_ENTRY(all_reduce, int64_t ring, int rank, int ranks, const void* x, int64_t count,
             Dtype dtype, Reduction reduction, void* out) {
  all_reduce(context, {ring, rank, ranks}, x, count, dtype, reduction, out);
}

// The token is null for none, "new" for one from NCCL, and else itself.
KERNEL_ENTRY(register_ring, int64_t id, int rank, int ranks, const char* token, int64_t patience) {
  Ring ring = {rank, ranks, nullptr, std::chrono::milliseconds(patience)};
  if (token != nullptr)
    ring.token = [text = std::string(token)] { return text == "new" ? new_ring_token() : text; };
  register_ring(id, ring);
}

KERNEL_ENTRY(forget_ring, int64_t id) { forget_ring(id); }
