// One pass over x and dy gives all three gradients. Each team walks its share of the rows, and
// keeps its columns of dweight and dbias in registers. Those partial sums are then added in a fixed
// order. The number of teams depends only on the shape. While a team works on one row, the next is
// on its way into registers, and the one after that into L2.
#include "opferry/kernels/detail/chain.cuh"
#include "opferry/kernels/layer_norm/rows.cuh"

namespace opferry::kernels {
namespace {

using namespace detail;

constexpr int kPacks = 2;
constexpr int kMostThreads = 512;
constexpr int kThreadsInGrid = 128 * kMostThreads;  // About one wave of an A100 or an H100.

/// The sums over a row of g and of g * normalised x, where g = dy * weight.
template <typename Real>
using RowSums = Pack<Real, 2>;

/// For rows that do not fit in registers: one block reads each beforehand.
template <typename T, typename Parameter, typename Real = Widened<T>>
__global__ void layer_norm_row_sums(LayerNormBackward arguments, RowSums<Real>* row_sums) {
  __shared__ RowSums<Real> shared[kMostThreads / kWarpSize];
  const int64_t width = arguments.shape.width;
  const T* x = static_cast<const T*>(arguments.x) + blockIdx.x * width;
  const T* dy = static_cast<const T*>(arguments.dy) + blockIdx.x * width;
  const auto* weight = static_cast<const Parameter*>(arguments.weight);
  const Real mean = static_cast<const Real*>(arguments.mean)[blockIdx.x];
  const Real rstd = static_cast<const Real*>(arguments.rstd)[blockIdx.x];
  RowSums<Real> sums = {};
  for (unsigned i = threadIdx.x; i < width; i += blockDim.x) {
    const Real g = Real(dy[i]) * (weight != nullptr ? Real(weight[i]) : 1);
    sums = {sums[0] + g, fma(g, (Real(x[i]) - mean) * rstd, sums[1])};
  }
  sums = sum_over_team(sums, shared);
  if (threadIdx.x == 0) row_sums[blockIdx.x] = sums;
}

/// In 32-bit factors, which takes one instruction.
__device__ inline uint64_t start_of(uint32_t row, const LayerNormShape& shape) {
  return uint64_t{row} * static_cast<uint32_t>(shape.width);
}

/// A thread's share of one row. Beyond the row's end dy stays 0, which adds nothing to any sum.
template <typename T, typename Real = Widened<T>>
struct Row {
  Packed<T, kPackSize<T>> x[kPacks] = {};
  Packed<T, kPackSize<T>> dy[kPacks] = {};
  Real mean = 0;
  Real rstd = 0;

  template <typename Columns>
  __device__ void load(const LayerNormBackward& arguments, const Columns& columns, uint32_t row) {
    if (row >= arguments.shape.rows) return;
    const uint64_t start = start_of(row, arguments.shape);
#pragma unroll
    for (int p = 0; p < kPacks; ++p) {
      if (!columns.has(p)) continue;
      x[p] = columns.load(static_cast<const T*>(arguments.x) + start, p);
      dy[p] = columns.load(static_cast<const T*>(arguments.dy) + start, p);
    }
    mean = static_cast<const Real*>(arguments.mean)[row];
    rstd = static_cast<const Real*>(arguments.rstd)[row];
  }

  /// The team's first threads ask for a cache line each.
  __device__ static void prefetch(const LayerNormBackward& arguments, uint32_t row) {
    constexpr int kPacksInLine = 8;
    const uint32_t pack = threadIdx.x * kPacksInLine;
    const uint32_t column = (blockIdx.y * blockDim.x * kPacks + pack) * kPackSize<T>;
    if (pack >= blockDim.x * kPacks || column >= arguments.shape.width ||
        row >= arguments.shape.rows)
      return;
    const uint64_t offset = start_of(row, arguments.shape) + column;
    prefetch_into_l2(static_cast<const T*>(arguments.x) + offset);
    prefetch_into_l2(static_cast<const T*>(arguments.dy) + offset);
    prefetch_into_l2(static_cast<const Real*>(arguments.mean) + row);
    prefetch_into_l2(static_cast<const Real*>(arguments.rstd) + row);
  }
};

/// `partials` is [parts, 2, width]. A part is a team, or all the teams of one warp.
template <typename T, typename Parameter, bool kAligned, typename Real = Widened<T>>
__global__ void __launch_bounds__(kMostThreads)
    layer_norm_backward_rows(LayerNormBackward arguments, const RowSums<Real>* known,
                             Real* partials) {
  constexpr int kSize = kPackSize<T>;
  __shared__ RowSums<Real> shared[2][kMostThreads / kWarpSize];
  const auto rows = static_cast<uint32_t>(arguments.shape.rows);
  const auto width = static_cast<int>(arguments.shape.width);
  const Columns<kSize, kPacks, kAligned> columns(width);
  const Real per_element = Real{1} / width;

  Packed<Parameter, kSize> weight[kPacks];
#pragma unroll
  for (int p = 0; p < kPacks; ++p) {
    weight[p] = arguments.weight != nullptr
                    ? columns.load(static_cast<const Parameter*>(arguments.weight), p)
                    : Packed<Parameter, kSize>::filled(1);
  }

  Pack<Real, kSize> dweight[kPacks] = {};
  Pack<Real, kSize> dbias[kPacks] = {};
  const unsigned teams = gridDim.x * blockDim.y;
  const unsigned team = blockIdx.x * blockDim.y + threadIdx.y;
  Row<T> next;
  next.load(arguments, columns, team);
  unsigned turn = 0;
  for (uint32_t first = blockIdx.x * blockDim.y; first < rows; first += teams, turn ^= 1U) {
    const uint32_t row = first + threadIdx.y;
    const Real rstd = next.rstd;
    Pack<Real, kSize> normalised[kPacks];
    Pack<Real, kSize> g[kPacks];  // dy, until it is multiplied by the weight.
#pragma unroll
    for (int p = 0; p < kPacks; ++p) {
#pragma unroll
      for (int i = 0; i < kSize; ++i) {
        normalised[p][i] = product(next.x[p][i] - next.mean, rstd);
        g[p][i] = next.dy[p][i];
      }
    }
    next.load(arguments, columns, row + teams);
    Row<T>::prefetch(arguments, row + 2 * teams);

    RowSums<Real> sums = {};
    if (row < rows) {  // A spare team still has to shuffle.
#pragma unroll
      for (int p = 0; p < kPacks; ++p) {
#pragma unroll
        for (int i = 0; i < kSize; ++i) {
          dweight[p][i] = fma(g[p][i], normalised[p][i], dweight[p][i]);
          dbias[p][i] += g[p][i];
          g[p][i] = product(g[p][i], weight[p][i]);
          sums = {sums[0] + g[p][i], fma(g[p][i], normalised[p][i], sums[1])};
        }
      }
    }
    if (arguments.dx == nullptr) continue;
    sums = known != nullptr ? known[min(row, rows - 1)] : sum_over_team(sums, shared[turn]);
    if (row >= rows) continue;

    const Real mean_g = product(sums[0], per_element);
    const Real mean_product = sums[1] * per_element;
#pragma unroll
    for (int p = 0; p < kPacks; ++p) {
      Pack<Real, kSize> dx;
#pragma unroll
      for (int i = 0; i < kSize; ++i)
        dx[i] = rstd * fma(-normalised[p][i], mean_product, g[p][i] - mean_g);
      columns.store(static_cast<T*>(arguments.dx) + start_of(row, arguments.shape), p, dx);
    }
  }
  if (partials == nullptr) return;

  const unsigned teams_in_part = max(kWarpSize / blockDim.x, 1U);
  Real* part = partials + int64_t{team / teams_in_part} * 2 * width;
#pragma unroll
  for (int p = 0; p < kPacks; ++p) {
    for (unsigned distance = blockDim.x; distance < kWarpSize; distance *= 2) {
      for (Real& sum : dweight[p].elements) sum += __shfl_xor_sync(kWholeWarp, sum, distance);
      for (Real& sum : dbias[p].elements) sum += __shfl_xor_sync(kWholeWarp, sum, distance);
    }
    if (team % teams_in_part != 0) continue;
    columns.store(part, p, dweight[p]);
    columns.store(part + width, p, dbias[p]);
  }
}

/// A block of 32 by 32 threads adds up 32 columns of dweight, or of dbias if blockIdx.y is 1.
template <typename Parameter, typename Real>
__global__ void __launch_bounds__(1024)
    layer_norm_backward_parameters(const Real* partials, int parts, int width, Parameter* dweight,
                                   Parameter* dbias) {
  __shared__ Real shared[kWarpSize][kWarpSize];
  await_previous_kernel();
  Parameter* out = blockIdx.y == 0 ? dweight : dbias;
  if (out == nullptr) return;
  const unsigned column = blockIdx.x * kWarpSize + threadIdx.x;
  constexpr int kBatch = 8;
  Real sum = 0;
  for (int first = static_cast<int>(threadIdx.y); column < width && first < parts;
       first += kBatch * kWarpSize) {
    Real terms[kBatch];
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      const int part = first + i * kWarpSize;
      terms[i] = part < parts ? partials[(2 * part + blockIdx.y) * width + column] : 0;
    }
    for (const Real term : terms) sum += term;
  }
  shared[threadIdx.y][threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.y != 0 || column >= width) return;
  for (int slice = 1; slice < kWarpSize; ++slice) sum += shared[slice][threadIdx.x];
  out[column] = Parameter(sum);
}

template <typename T, typename Parameter>
void launch(const Context& context, const LayerNormBackward& arguments) {
  using Real = Widened<T>;
  const int64_t rows = arguments.shape.rows;
  const auto width = static_cast<int>(arguments.shape.width);
  if (width == 0) return;
  const Teams teams(ceil_div(width, kPackSize<T>), kPacks, kMostThreads);
  const unsigned threads = teams.block.x * teams.block.y;
  const int64_t blocks = std::min<int64_t>(ceil_div(rows, teams.block.y),
                                           std::max(kThreadsInGrid / threads / teams.spans, 1U));
  const auto parts = static_cast<int>(blocks * (teams.block.y > 1 ? threads / kWarpSize : 1));
  const bool has_parameters = arguments.dweight != nullptr || arguments.dbias != nullptr;

  Scratch scratch(context);
  auto* known = scratch.take<RowSums<Real>>(teams.spans > 1 && arguments.dx != nullptr ? rows : 0);
  auto* partials = scratch.take<Real>(has_parameters ? int64_t{parts} * 2 * width : 0);
  if (known != nullptr)
    layer_norm_row_sums<T, Parameter><<<rows, kMostThreads, 0, context.stream>>>(arguments, known);
  if (rows > 0) {
    const bool aligned = width % kPackSize<T> == 0 &&
                         are_aligned(16, arguments.x, arguments.dy, arguments.dx, arguments.weight);
    const auto kernel = aligned ? layer_norm_backward_rows<T, Parameter, true>
                                : layer_norm_backward_rows<T, Parameter, false>;
    kernel<<<dim3(blocks, teams.spans), teams.block, 0, context.stream>>>(arguments, known,
                                                                          partials);
  }
  if (has_parameters) {
    const Grid grid = {dim3(ceil_div(width, kWarpSize), 2), dim3(kWarpSize, kWarpSize)};
    launch_chained(context, layer_norm_backward_parameters<Parameter, Real>, grid, partials, parts,
                   width, static_cast<Parameter*>(arguments.dweight),
                   static_cast<Parameter*>(arguments.dbias));
  }
  check_launch("layer_norm_backward");
}

}  // namespace

void layer_norm_backward(const Context& context, const LayerNormBackward& arguments) {
  visit_types("layer_norm_backward", arguments.shape, [&](auto element, auto parameter) {
    launch<decltype(element), decltype(parameter)>(context, arguments);
  });
}

}  // namespace opferry::kernels
