// The host time of the runtime's most frequent calls, against c10's in the same process.
// tests/cuda/on_gpu.py builds and runs it.
#include <ATen/cuda/CUDAEvent.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include "opferry/cuda/device.h"
#include "opferry/cuda/event.h"
#include "opferry/cuda/stream_guard.h"

namespace {

constexpr int kRounds = 101;

template <typename T>
void keep(const T& value) {
  asm volatile("" : : "r"(&value) : "memory");
}

template <typename Call>
double nanoseconds_per_call(int calls, const Call& call) {
  OPFERRY_CUDA_CHECK(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) call();
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / calls;
}

double quantile(std::vector<double> values, double fraction) {
  std::sort(values.begin(), values.end());
  return values[static_cast<size_t>(fraction * static_cast<double>(values.size() - 1))];
}

// The two take turns, and turns at going first, so that drift falls on both.
template <typename Theirs, typename Ours>
void compare(const char* name, int calls, const Theirs& theirs, const Ours& ours) {
  std::vector<double> c10, opferry, ratios;
  for (int round = 0; round < kRounds; ++round) {
    if (round % 2 == 0) c10.push_back(nanoseconds_per_call(calls, theirs));
    opferry.push_back(nanoseconds_per_call(calls, ours));
    if (round % 2 != 0) c10.push_back(nanoseconds_per_call(calls, theirs));
    ratios.push_back(opferry.back() / c10.back());
  }
  std::printf("%-16s %8.1f %11.1f %6.2f   %.2f to %.2f\n", name, quantile(c10, 0.5),
              quantile(opferry, 0.5), quantile(ratios, 0.5), quantile(ratios, 0.25),
              quantile(ratios, 0.75));
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  const c10::Device their_device(c10::kCUDA, 0);
  const opferry::Device our_device(opferry::kCUDA, 0);
  const c10::cuda::CUDAStream their_stream = c10::cuda::getStreamFromPool();
  const opferry::Stream our_stream = opferry::external_stream(their_stream, 0);
  at::cuda::CUDAEvent their_event;
  opferry::Event our_event;

  std::printf("%s, medians of %d rounds\n", opferry::device_properties()->name, kRounds);
  std::printf("%-16s %8s %11s %6s   quartiles\n", "", "c10, ns", "opferry, ns", "ratio");
  compare(
      "current stream", 20000, [] { keep(c10::cuda::getCurrentCUDAStream().stream()); },
      [] { keep(opferry::current_stream().stream()); });
  compare(
      "device guard", 20000, [&] { keep(c10::cuda::CUDAGuard(their_device)); },
      [&] { keep(opferry::CudaGuard(our_device)); });
  compare(
      "stream guard", 20000, [&] { keep(c10::cuda::CUDAStreamGuard(their_stream)); },
      [&] { keep(opferry::CudaStreamGuard(our_stream)); });
  compare(
      "event record", 500, [&] { their_event.record(their_stream); },
      [&] { our_event.record(our_stream); });
}
