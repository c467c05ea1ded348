#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "opferry/bare/batches.cuh"
#include "opferry/bare/walk.cuh"
#include "opferry/empty.h"
#include "opferry/ops/adding_kernels.h"

namespace opferry::detail {
namespace {

using bare::BatchesOf;
using bare::kBlockThreads;
using bare::Walk;

template <typename T>
struct Addends {
  T sum;
  T term;
};

/// With no `from`, each term is `number`.
template <typename T>
__global__ void add_kernel(BatchesOf<Addends<T>> batches, char* to, const char* from,
                           opmath_type<T> number, opmath_type<T> alpha) {
  const auto read = [=](int64_t sum_at, int64_t term_at) {
    return Addends<T>{*reinterpret_cast<const T*>(to + sum_at),
                      from == nullptr ? T() : *reinterpret_cast<const T*>(from + term_at)};
  };
  const auto write = [=](int64_t at, Addends<T> addends) {
    const opmath_type<T> term = from == nullptr ? number : opmath_type<T>(addends.term);
    *reinterpret_cast<T*>(to + at) = add_scaled<T>(addends.sum, term, alpha);
  };
  OPFERRY_KERNEL_LOOP_TYPE(i, batches.count(), int64_t) batches.visit(i, read, write);
}

HostArray array_of(const Tensor& tensor) {
  return {static_cast<char*>(opferry::data(tensor)), target::dtype(tensor),
          target::strides(tensor)};
}

void add(const Tensor& to, const HostArray& from, const Scalar& number, const Scalar& alpha) {
  const HostArray written = array_of(to);
  const std::vector<Loop> loops = plan_loops(target::sizes(to), written, from);
  visit_addable(written.dtype, [&](auto tag) {
    using T = typename decltype(tag)::type;
    const BatchesOf<Addends<T>> batches(loops);
    bare::launch(add_kernel<T>, batches.count(), batches, written.data, from.data,
                 number.to<opmath_type<T>>(), alpha.to<opmath_type<T>>());
  });
}

/// In both walks `to` is an offset in the terms. In `sums`, `from` is one in the result.
struct Summation {
  Walk sums;
  Walk terms;  ///< Of one sum.
  const char* input;
  DataType input_dtype;
  char* output;
  DataType output_dtype;
  int64_t term_step = 0;  ///< Between the terms, if `terms` is one loop.
  int64_t part_step = 0;  ///< Between the results of the grid's rows, which each take some terms.
  int team = 1;           ///< How many threads of a block share a sum: a power of 2.
  /// Whether neighbouring threads take neighbouring terms, or sums.
  bool team_is_adjacent = false;
};

/// The terms of one sum from `first` on, `stride` apart. Term is void for the rarer dtypes.
template <typename Wide, typename Term>
__device__ Wide sum_of_share(const Summation& job, const char* terms, int64_t first,
                             int64_t stride) {
  Wide sum{};
  int64_t i = first;
  if constexpr (!std::is_void_v<Term>) {
    constexpr int kLoadsAtOnce = 8;
    for (; i + (kLoadsAtOnce - 1) * stride < job.terms.count(); i += kLoadsAtOnce * stride) {
      Term loaded[kLoadsAtOnce];
      for (int k = 0; k < kLoadsAtOnce; ++k) {
        loaded[k] = *reinterpret_cast<const Term*>(terms + (i + k * stride) * job.term_step);
      }
      for (const Term term : loaded) sum += static_cast<float>(term);
    }
  }
  for (; i < job.terms.count(); i += stride) {
    sum += bare::load<Wide>(terms + job.terms[i].to, job.input_dtype);
  }
  return sum;
}

template <typename Wide, typename Term = void>
__global__ void __launch_bounds__(kBlockThreads) sum_kernel(Summation job) {
  __shared__ alignas(Wide) char storage[kBlockThreads * sizeof(Wide)];
  Wide* partial = reinterpret_cast<Wide*>(storage);
  const int thread = static_cast<int>(threadIdx.x);
  const int teams = kBlockThreads / job.team;
  const int member = job.team_is_adjacent ? thread % job.team : thread / teams;
  const int64_t which =
      int64_t{blockIdx.x} * teams + (job.team_is_adjacent ? thread / job.team : thread % teams);
  const bool has_sum = which < job.sums.count();
  const Walk::Offsets at = job.sums[has_sum ? which : 0];

  Wide sum{};
  if (has_sum) {
    sum = sum_of_share<Wide, Term>(job, job.input + at.to, int64_t{blockIdx.y} * job.team + member,
                                   int64_t{gridDim.y} * job.team);
  }
  const int to_next_member = job.team_is_adjacent ? 1 : teams;
  for (int half = job.team / 2; half > 0; half /= 2) {
    if (member >= half && member < 2 * half) partial[thread] = sum;
    __syncthreads();
    if (member < half) sum += partial[thread + half * to_next_member];
  }
  if (has_sum && member == 0) {
    bare::store(job.output + at.from + blockIdx.y * job.part_step, job.output_dtype, sum);
  }
}

int power_of_two_for(int64_t count) {
  int power = 1;
  while (power < count && power < kBlockThreads) power *= 2;
  return power;
}

/// The loops, and not the strides of the arrays, say where the elements are.
void sum(const std::vector<Loop>& kept, const std::vector<Loop>& summed, const HostArray& input,
         const HostArray& output, Device device) {
  constexpr int kWarp = 32;
  constexpr int64_t kBlocksToFillAGpu = 1024;
  constexpr int64_t kTermsForAThread = 32;
  constexpr int64_t kTermsWorthCombining = 128;

  Summation job{Walk(kept), Walk(summed), input.data, input.dtype, output.data, output.dtype};
  if (summed.size() == 1) job.term_step = summed.front().to_step;
  job.team_is_adjacent =
      kept.empty() || (!summed.empty() && summed.front().to_step < kept.front().to_step);
  // Otherwise a warp is to read neighbouring terms of different sums.
  const int least_teams =
      job.team_is_adjacent ? 1 : std::min(kWarp, power_of_two_for(job.sums.count()));
  job.team = std::min(power_of_two_for(job.terms.count()), kBlockThreads / least_teams);
  // With sums enough for every thread, a smaller team spends less of its time on combining.
  while (job.team > kWarp && job.terms.count() / job.team < kTermsWorthCombining &&
         job.sums.count() * job.team / 2 >= kBlocksToFillAGpu * kBlockThreads) {
    job.team /= 2;
  }
  const int blocks = blocks_for(job.sums.count(), kBlockThreads / job.team);
  const int64_t parts = std::max<int64_t>(
      1, std::min(kBlocksToFillAGpu / blocks, job.terms.count() / (job.team * kTermsForAThread)));

  const DataType wide = accumulator_of(output.dtype);
  auto* kernel = wide == kLong     ? sum_kernel<int64_t>
                 : wide == kDouble ? sum_kernel<double>
                                   : sum_kernel<complex<double>>;
  if (wide == kDouble && summed.size() == 1) {
    if (input.dtype == kFloat) kernel = sum_kernel<double, float>;
    if (input.dtype == kHalf) kernel = sum_kernel<double, Half>;
    if (input.dtype == kBFloat16) kernel = sum_kernel<double, BFloat16>;
  }
  const auto launch = [&] {
    kernel<<<dim3(blocks, parts), kBlockThreads, 0, opferry::current_stream()>>>(job);
    OPFERRY_CUDA_KERNEL_LAUNCH_CHECK();
  };
  if (parts == 1) return launch();

  // Few sums of many terms: several blocks each sum a part, and the parts are summed in turn.
  const Tensor partial =
      opferry::empty({parts, job.sums.count()}, TensorOptions(device).dtype(wide));
  std::vector<Loop> into_partial = kept;
  std::vector<Loop> out_of_partial = kept;
  int64_t step = opferry::element_size(partial);
  for (size_t d = 0; d < kept.size(); step *= kept[d++].count) {
    into_partial[d].from_step = out_of_partial[d].to_step = step;
  }
  job.sums = Walk(into_partial);
  job.output = array_of(partial).data;
  job.output_dtype = wide;
  job.part_step = step;
  launch();
  sum(out_of_partial, {{parts, step, 0}}, array_of(partial), output, device);
}

}  // namespace

void add_on_gpu(const Tensor& to, const Tensor& from, const Scalar& alpha) {
  add(to, array_of(from), 0, alpha);
}

void add_number_on_gpu(const Tensor& to, const Scalar& number, const Scalar& alpha) {
  add(to, {nullptr, target::dtype(to), target::strides(to)}, number, alpha);
}

void sum_on_gpu(const Tensor& sums, const Tensor& terms) {
  std::vector<Loop> kept;
  std::vector<Loop> summed;
  // The terms come first, so that the loops follow their memory.
  for (const Loop& loop : plan_loops(target::sizes(terms), array_of(terms), array_of(sums))) {
    (loop.from_step == 0 ? summed : kept).push_back(loop);
  }
  sum(kept, summed, array_of(terms), array_of(sums), target::device(terms));
}

}  // namespace opferry::detail
