// One pass over x and dy gives all three gradients. Each team walks its share of the rows, loading
// the next while it works on one, and keeps its columns of dweight and dbias in registers. Those
// partial sums are then added in a fixed order. The number of teams depends only on the shape.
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

/// A thread's share of one row. Beyond the matrix dy is 0, which adds nothing to any sum.
template <typename T, typename Real = Widened<T>>
struct Row {
  Packed<T, kPackSize<T>> x[kPacks] = {};
  Packed<T, kPackSize<T>> dy[kPacks] = {};
  Real mean = 0;
  Real rstd = 0;

  template <typename Columns>
  __device__ Row(const LayerNormBackward& arguments, const Columns& columns, int64_t row) {
    if (row >= arguments.shape.rows) return;
    const int64_t offset = row * arguments.shape.width;
#pragma unroll
    for (int p = 0; p < kPacks; ++p) {
      x[p] = columns.load(static_cast<const T*>(arguments.x) + offset, p);
      dy[p] = columns.load(static_cast<const T*>(arguments.dy) + offset, p);
    }
    mean = static_cast<const Real*>(arguments.mean)[row];
    rstd = static_cast<const Real*>(arguments.rstd)[row];
  }

  __device__ Real normalised(int pack, int i) const { return (x[pack][i] - mean) * rstd; }
};

/// `partials` is [parts, 2, width]. A part is a team, or all the teams of one warp.
template <typename T, typename Parameter, bool kAligned, typename Real = Widened<T>>
__global__ void __launch_bounds__(kMostThreads)
    layer_norm_backward_rows(LayerNormBackward arguments, const RowSums<Real>* known,
                             Real* partials) {
  constexpr int kSize = kPackSize<T>;
  __shared__ RowSums<Real> shared[2][kMostThreads / kWarpSize];
  const int64_t rows = arguments.shape.rows;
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
  Row<T> next(arguments, columns, team);
  unsigned turn = 0;
  for (int64_t row = team; row - team < rows; row += teams, turn ^= 1U) {
    const Row<T> current = next;
    next = Row<T>(arguments, columns, row + teams);

    RowSums<Real> sums = {};
#pragma unroll
    for (int p = 0; p < kPacks; ++p) {
#pragma unroll
      for (int i = 0; i < kSize; ++i) {
        const Real dy = current.dy[p][i];
        const Real scaled = product(dy, current.normalised(p, i));
        dweight[p][i] += scaled;
        dbias[p][i] += dy;
        sums = {fma(dy, weight[p][i], sums[0]), fma(scaled, weight[p][i], sums[1])};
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
      for (int i = 0; i < kSize; ++i) {
        const Real centred_g = product(current.dy[p][i], weight[p][i]) - mean_g;
        dx[i] = current.rstd * fma(-current.normalised(p, i), mean_product, centred_g);
      }
      columns.store(static_cast<T*>(arguments.dx) + row * width, p, dx);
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
  Parameter* out = blockIdx.y == 0 ? dweight : dbias;
  if (out == nullptr) return;
  const unsigned column = blockIdx.x * kWarpSize + threadIdx.x;
  Real sum = 0;
#pragma unroll 8
  for (int64_t part = threadIdx.y; column < width && part < parts; part += kWarpSize)
    sum += partials[(2 * part + blockIdx.y) * width + column];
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
    layer_norm_backward_parameters<<<dim3(ceil_div(width, kWarpSize), 2),
                                     dim3(kWarpSize, kWarpSize), 0, context.stream>>>(
        partials, parts, width, static_cast<Parameter*>(arguments.dweight),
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
