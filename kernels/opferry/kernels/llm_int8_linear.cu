// The outlier columns stay on the device, as one bit each. The last kernel walks those bits in
// order, so the host never has to know how many there are.
#include "opferry/kernels/llm_int8_linear.h"

#include "opferry/kernels/detail/host.h"
#include "opferry/kernels/detail/packed.cuh"
#include "opferry/kernels/llm_int8_linear/product.h"

namespace opferry::kernels {
namespace {

using namespace detail;

constexpr int kVector = 8;
constexpr int kTileRows = 32;
constexpr int kRowsPerThread = kTileRows / (kBlockSize / kWarpSize);
constexpr int kTileOutputs = kWarpSize * kVector;

struct Workspace {
  int inputs;  ///< Padded, as is the next.
  int64_t outputs;
  bool x_is_aligned;
  bool y_is_aligned;
  uint32_t* outliers;  ///< A bit for each column.
  float* ranges;       ///< [rows]
  int8_t* quantised;   ///< [rows, inputs]
  int32_t* product;    ///< [rows, outputs]
};

/// Elements from `first` on of the block's row of x, and zeros beyond its end.
template <typename T>
__device__ Packed<T, kVector> load_x(const LlmInt8Linear& layer, const Workspace& work, int first) {
  const T* row = static_cast<const T*>(layer.x) + blockIdx.x * layer.inputs;
  if (work.x_is_aligned && first < layer.inputs) return Packed<T, kVector>::load(row + first);
  Pack<float, kVector> values;
#pragma unroll
  for (int i = 0; i < kVector; ++i)
    values[i] = first + i < layer.inputs ? float(row[first + i]) : 0;
  return Packed<T, kVector>::rounded(values);
}

template <typename T>
__global__ void llm_int8_linear_survey(LlmInt8Linear layer, Workspace work) {
  __shared__ float shared[kBlockSize / kWarpSize];
  float range = 0;
  for (unsigned first = threadIdx.x * kVector; first < work.inputs; first += kBlockSize * kVector) {
    const auto x = load_x<T>(layer, work, first);
    uint32_t found = 0;
#pragma unroll
    for (int i = 0; i < kVector; ++i) {
      if (fabsf(x[i]) <= layer.threshold) {
        range = fmaxf(range, fabsf(x[i]));
      } else {
        found |= 1U << (first % 32 + i);
      }
    }
    uint32_t* word = work.outliers + first / 32;
    if (found != 0 && (found & ~__ldcg(word)) != 0) atomicOr(word, found);
  }
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2)
    range = fmaxf(range, __shfl_xor_sync(kWholeWarp, range, distance));
  if (threadIdx.x % kWarpSize == 0) shared[threadIdx.x / kWarpSize] = range;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (const float other : shared) range = fmaxf(range, other);
  work.ranges[blockIdx.x] = range;
}

template <typename T>
__global__ void llm_int8_linear_quantise(LlmInt8Linear layer, Workspace work) {
  const float range = work.ranges[blockIdx.x];
  for (unsigned first = threadIdx.x * kVector; first < work.inputs; first += kBlockSize * kVector) {
    const auto x = load_x<T>(layer, work, first);
    const uint32_t dropped = range == 0 ? ~0U : work.outliers[first / 32] >> first % 32;
    Pack<int8_t, kVector> quantised;
#pragma unroll
    for (int i = 0; i < kVector; ++i) {
      // The product is exact and the quotient correctly rounded, so only a true tie is one.
      const float steps = (dropped >> i & 1U) != 0 ? 0 : roundf(127 * x[i] / range);
      quantised[i] = static_cast<int8_t>(steps);
    }
    quantised.store(work.quantised + int64_t{blockIdx.x} * work.inputs + first);
  }
}

/// Walks the outlier columns in order. The lanes of a warp share the search.
class OutlierColumns {
 public:
  __device__ explicit OutlierColumns(const Workspace& work)
      : words_(work.outliers), word_count_((work.inputs + 31) / 32) {}

  /// -1 after the last.
  __device__ int next() {
    unsigned lanes = __ballot_sync(kWholeWarp, word_ != 0);
    for (; lanes == 0; lanes = __ballot_sync(kWholeWarp, word_ != 0)) {
      position_ += kWarpSize;
      if (position_ - lane() >= word_count_) return -1;
      word_ = position_ < word_count_ ? words_[position_] : 0;
    }
    const int column = position_ * 32 + __ffs(static_cast<int>(word_)) - 1;
    const int finder = __ffs(static_cast<int>(lanes)) - 1;
    if (lane() == finder) word_ &= word_ - 1;
    return __shfl_sync(kWholeWarp, column, finder);
  }

 private:
  __device__ static int lane() { return static_cast<int>(threadIdx.x % kWarpSize); }

  const uint32_t* words_;
  int word_count_;
  int position_ = lane() - kWarpSize;
  uint32_t word_ = 0;
};

/// A block finishes a tile of y. It stages the outliers' factors in shared memory, a few columns at
/// a time.
template <typename T>
__global__ void __launch_bounds__(kBlockSize, 3)
    llm_int8_linear_finish(LlmInt8Linear layer, Workspace work) {
  static_assert(kTileOutputs == kBlockSize, "each thread stages one weight of a column");
  constexpr int kStaged = 8;
  __shared__ Pack<float, kVector> weights[kStaged][kWarpSize];
  __shared__ float inputs[kStaged][kTileRows];
  const int64_t tile_row = int64_t{blockIdx.x} * kTileRows;
  const int64_t tile_output = int64_t{blockIdx.y} * kTileOutputs;
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned first_row = threadIdx.x / kWarpSize * kRowsPerThread;
  const int64_t first_output = tile_output + int64_t{lane} * kVector;

  Pack<float, kVector> sums[kRowsPerThread];
#pragma unroll
  for (int r = 0; r < kRowsPerThread; ++r) {
    const int64_t row = min(tile_row + first_row + r, layer.rows - 1);
    const auto exact = Pack<int32_t, kVector>::load(work.product + row * work.outputs +
                                                    min(first_output, work.outputs - kVector));
    const float step = work.ranges[row] / 127;
#pragma unroll
    for (int i = 0; i < kVector; ++i) sums[r][i] = static_cast<float>(exact[i]) * step;
  }

  const int8_t* weight_row =
      layer.weight + min(tile_output + threadIdx.x, layer.outputs - 1) * layer.inputs;
  const T* x_row =
      static_cast<const T*>(layer.x) + min(tile_row + lane, layer.rows - 1) * layer.inputs;
  OutlierColumns outliers(work);
  for (int staged = kStaged; staged == kStaged;) {
    int columns[kStaged];
    staged = 0;
#pragma unroll
    for (int s = 0; s < kStaged; ++s) {
      columns[s] = staged == s ? outliers.next() : -1;
      staged += columns[s] >= 0 ? 1 : 0;
    }
    if (staged == 0) break;
    __syncthreads();
#pragma unroll
    for (int s = 0; s < kStaged; ++s) {
      const int column = max(columns[s], columns[0]);  // Loading regardless keeps all in flight.
      weights[s][threadIdx.x / kVector].elements[threadIdx.x % kVector] = weight_row[column];
      if (threadIdx.x / kWarpSize == s) inputs[s][lane] = float(x_row[column]);
    }
    __syncthreads();
    for (int s = 0; s < staged; ++s) {
      const Pack<float, kVector> weight = weights[s][lane];
#pragma unroll
      for (int r = 0; r < kRowsPerThread; ++r) {
#pragma unroll
        for (int i = 0; i < kVector; ++i)
          sums[r][i] = fmaf(inputs[s][first_row + r], weight[i], sums[r][i]);
      }
    }
  }

#pragma unroll
  for (int i = 0; i < kVector; ++i) {
    const int64_t output = min(first_output + i, layer.outputs - 1);
    const float scale = layer.scale[output];
    const float bias = layer.bias != nullptr ? float(static_cast<const T*>(layer.bias)[output]) : 0;
    for (auto& sum : sums) sum[i] = fmaf(sum[i], scale, bias);
  }
#pragma unroll
  for (int r = 0; r < kRowsPerThread; ++r) {
    const int64_t row = tile_row + first_row + r;
    if (row >= layer.rows || first_output >= layer.outputs) break;
    T* y = static_cast<T*>(layer.y) + row * layer.outputs + first_output;
    if (work.y_is_aligned) {
      Packed<T, kVector>::rounded(sums[r]).store(y);
      continue;
    }
#pragma unroll
    for (int i = 0; i < kVector; ++i) {
      if (first_output + i < layer.outputs) y[i] = T(sums[r][i]);
    }
  }
}

/// The weight itself if cuBLASLt can take it, and else a padded copy.
const int8_t* aligned_weight(const Context& context, const LlmInt8Linear& layer,
                             const Workspace& work, Scratch& scratch) {
  if (work.inputs == layer.inputs && work.outputs == layer.outputs &&
      are_aligned(kInt8Alignment, layer.weight)) {
    return layer.weight;
  }
  auto* copy = scratch.take_filled<int8_t>(work.outputs * work.inputs, 0);
  if (layer.inputs > 0) {
    check(cudaMemcpy2DAsync(copy, work.inputs, layer.weight, layer.inputs, layer.inputs,
                            layer.outputs, cudaMemcpyDeviceToDevice, context.stream),
          "llm_int8_linear");
  }
  return copy;
}

template <typename T>
void launch(const Context& context, const LlmInt8Linear& layer) {
  Scratch scratch(context);
  Workspace work = {};
  work.inputs = static_cast<int>(round_up(std::max<int64_t>(layer.inputs, 1), kInt8Alignment));
  work.outputs = round_up(layer.outputs, kInt8Alignment);
  work.x_is_aligned = layer.inputs % kVector == 0 && are_aligned(16, layer.x);
  work.y_is_aligned = layer.outputs % kVector == 0 && are_aligned(16, layer.y);
  work.outliers = scratch.take_filled<uint32_t>(ceil_div(work.inputs, 32), 0);
  work.ranges = scratch.take<float>(layer.rows);
  work.quantised = scratch.take<int8_t>(layer.rows * work.inputs);
  work.product = scratch.take<int32_t>(layer.rows * work.outputs);

  llm_int8_linear_survey<T><<<layer.rows, kBlockSize, 0, context.stream>>>(layer, work);
  llm_int8_linear_quantise<T><<<layer.rows, kBlockSize, 0, context.stream>>>(layer, work);
  check_launch("llm_int8_linear");
  int8_product(context, work.quantised, aligned_weight(context, layer, work, scratch), work.product,
               layer.rows, work.outputs, work.inputs);
  const dim3 tiles(ceil_div(layer.rows, kTileRows), ceil_div(layer.outputs, kTileOutputs));
  llm_int8_linear_finish<T><<<tiles, kBlockSize, 0, context.stream>>>(layer, work);
  check_launch("llm_int8_linear");
}

}  // namespace

void llm_int8_linear(const Context& context, const LlmInt8Linear& arguments) {
  require_dtype("llm_int8_linear: the input", arguments.dtype, {Dtype::kFloat16, Dtype::kBFloat16});
  require_sizes("llm_int8_linear", {arguments.rows, arguments.inputs});
  require_sizes("llm_int8_linear", {arguments.rows, arguments.outputs});
  require_listable("llm_int8_linear", arguments.rows, "rows");
  require(arguments.inputs <= 1 << 17 && arguments.outputs <= 1 << 23,
          "llm_int8_linear: it takes at most 2^17 inputs and 2^23 outputs, not ", arguments.inputs,
          " and ", arguments.outputs);
  require(arguments.threshold >= 0, "llm_int8_linear: the threshold must be at least 0, not ",
          arguments.threshold);
  if (arguments.rows == 0 || arguments.outputs == 0) return;
  (arguments.dtype == Dtype::kFloat16 ? launch<__half> : launch<__nv_bfloat16>)(context, arguments);
}

}  // namespace opferry::kernels
