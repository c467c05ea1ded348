// A row is read once, into registers. Its mean is taken relative to its first element, so a
// constant row comes out exact, and its variance from the centred values.
#include "opferry/kernels/layer_norm/rows.cuh"

namespace opferry::kernels {
namespace {

using namespace detail;

constexpr int kPacks = 4;
constexpr int kMostThreads = 1024;

template <typename Real>
struct Moments {
  Real mean;
  Real variance;
};

/// For rows that do not fit in registers: one block reads each twice.
template <typename T, typename Real = Widened<T>>
__global__ void layer_norm_moments(const T* x, int width, Moments<Real>* moments) {
  __shared__ Pack<Real, 1> shared[2][kMostThreads / kWarpSize];
  x += int64_t{blockIdx.x} * width;
  const Real origin = x[0];
  Real sum = 0;
  for (unsigned i = threadIdx.x; i < width; i += blockDim.x) sum += Real(x[i]) - origin;
  const Real mean = origin + sum_over_team<Real, 1>({sum}, shared[0])[0] / width;
  Real squares = 0;
  for (unsigned i = threadIdx.x; i < width; i += blockDim.x)
    squares = fma(Real(x[i]) - mean, Real(x[i]) - mean, squares);
  squares = sum_over_team<Real, 1>({squares}, shared[1])[0];
  if (threadIdx.x == 0) moments[blockIdx.x] = {mean, squares / width};
}

template <typename T, typename Parameter, bool kAligned, typename Real = Widened<T>>
__global__ void __launch_bounds__(kMostThreads)
    layer_norm_forward(LayerNorm arguments, const Moments<Real>* known) {
  constexpr int kSize = kPackSize<T>;
  __shared__ Pack<Real, 1> shared[2][kMostThreads / kWarpSize];
  const int64_t team = int64_t{blockIdx.x} * blockDim.y + threadIdx.y;
  const int64_t row = min(team, arguments.shape.rows - 1);  // A spare team still has to shuffle.
  const auto width = static_cast<int>(arguments.shape.width);
  const Columns<kSize, kPacks, kAligned> columns(width);

  const T* x_row = static_cast<const T*>(arguments.x) + row * width;
  const Real origin = width > 0 ? Real(x_row[0]) : 0;
  Packed<T, kSize> x[kPacks];
#pragma unroll
  for (int p = 0; p < kPacks; ++p) x[p] = columns.load(x_row, p);

  Moments<Real> moments;
  if (known != nullptr) {
    moments = known[row];
  } else {
    Real sum = 0;
#pragma unroll
    for (int p = 0; p < kPacks; ++p) {
#pragma unroll
      for (int i = 0; i < kSize; ++i) {
        if (columns.has(p, i)) sum += x[p][i] - origin;
      }
    }
    moments.mean = origin + sum_over_team<Real, 1>({sum}, shared[0])[0] / max(width, 1);
    Real squares = 0;
#pragma unroll
    for (int p = 0; p < kPacks; ++p) {
#pragma unroll
      for (int i = 0; i < kSize; ++i) {
        const Real centred = x[p][i] - moments.mean;
        if (columns.has(p, i)) squares = fma(centred, centred, squares);
      }
    }
    moments.variance = sum_over_team<Real, 1>({squares}, shared[1])[0] / width;
  }
  if (team != row) return;

  const Real rstd = rsqrt(moments.variance + static_cast<Real>(arguments.epsilon));
  if (columns.start(0) == 0) {
    if (arguments.mean != nullptr) static_cast<Real*>(arguments.mean)[row] = moments.mean;
    if (arguments.rstd != nullptr) static_cast<Real*>(arguments.rstd)[row] = rstd;
    if (arguments.variance != nullptr)
      static_cast<Real*>(arguments.variance)[row] = moments.variance;
  }
#pragma unroll
  for (int p = 0; p < kPacks; ++p) {
    if (!columns.has(p)) break;
    const auto parameter = [&](const void* array, float absent) {
      return array != nullptr ? columns.load(static_cast<const Parameter*>(array), p)
                              : Packed<Parameter, kSize>::filled(absent);
    };
    const auto weight = parameter(arguments.weight, 1);
    const auto bias = parameter(arguments.bias, 0);
    Pack<Real, kSize> y;
#pragma unroll
    for (int i = 0; i < kSize; ++i) y[i] = fma((x[p][i] - moments.mean) * rstd, weight[i], bias[i]);
    columns.store(static_cast<T*>(arguments.y) + row * width, p, y);
  }
}

template <typename T, typename Parameter>
void launch(const Context& context, const LayerNorm& arguments) {
  const int64_t rows = arguments.shape.rows;
  const auto width = static_cast<int>(arguments.shape.width);
  if (rows == 0) return;
  const Teams teams(ceil_div(width, kPackSize<T>), kPacks, kMostThreads);
  Scratch scratch(context);
  auto* known = scratch.take<Moments<Widened<T>>>(teams.spans > 1 ? rows : 0);
  if (known != nullptr) {
    layer_norm_moments<<<rows, kMostThreads, 0, context.stream>>>(
        static_cast<const T*>(arguments.x), width, known);
  }
  const bool aligned = width % kPackSize<T> == 0 &&
                       are_aligned(16, arguments.x, arguments.y, arguments.weight, arguments.bias);
  const dim3 grid(ceil_div(rows, teams.block.y), teams.spans);
  const auto kernel =
      aligned ? layer_norm_forward<T, Parameter, true> : layer_norm_forward<T, Parameter, false>;
  kernel<<<grid, teams.block, 0, context.stream>>>(arguments, known);
  check_launch("layer_norm");
}

}  // namespace

void layer_norm(const Context& context, const LayerNorm& arguments) {
  visit_types("layer_norm", arguments.shape, [&](auto element, auto parameter) {
    launch<decltype(element), decltype(parameter)>(context, arguments);
  });
}

}  // namespace opferry::kernels
