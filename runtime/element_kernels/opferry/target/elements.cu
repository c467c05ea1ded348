// Fills and copies move bytes, in the widest words that the layout allows, whatever the dtype.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "opferry/bare/batches.cuh"
#include "opferry/bare/walk.cuh"
#include "opferry/target/elements.h"

// A build that takes every .cu file may compile this one without asking for it.
#ifndef OPFERRY_FRAMEWORK_WRITES_ELEMENTS

namespace opferry::target {
namespace {

using bare::BatchesOf;
using bare::Walk;
using detail::Loop;

constexpr int64_t kWidestWord = sizeof(uint4);

/// An element, repeated.
union Pattern {
  uint4 word;
  char bytes[kWidestWord];
};

template <typename To, typename From>
__global__ void copy_kernel(BatchesOf<From> batches, char* to, const char* from) {
  const auto read = [=](int64_t, int64_t at) { return *reinterpret_cast<const From*>(from + at); };
  const auto write = [=](int64_t at, From value) {
    if constexpr (std::is_same_v<To, From>) {
      *reinterpret_cast<To*>(to + at) = value;
    } else {
      *reinterpret_cast<To*>(to + at) = detail::convert<To>(value);
    }
  };
  OPFERRY_KERNEL_LOOP_TYPE(i, batches.count(), int64_t) batches.visit(i, read, write);
}

template <typename Word>
__global__ void fill_kernel(Walk walk, char* to, Pattern pattern) {
  OPFERRY_KERNEL_LOOP_TYPE(i, walk.count(), int64_t) {
    const Walk::Offsets at = walk[i];
    // An index that varies puts the pattern in local memory, which the widest word can do without.
    const int64_t phase = sizeof(Word) == kWidestWord ? 0 : at.from & (kWidestWord - 1);
    *reinterpret_cast<Word*>(to + at.to) = *reinterpret_cast<const Word*>(pattern.bytes + phase);
  }
}

/// For the rarer casts. `Wide` holds every value of the source exactly, which spares a kernel for
/// each pair of dtypes.
template <typename Wide>
__global__ void cast_kernel(Walk walk, char* to, DataType to_dtype, const char* from,
                            DataType from_dtype) {
  OPFERRY_KERNEL_LOOP_TYPE(i, walk.count(), int64_t) {
    const Walk::Offsets at = walk[i];
    bare::store(to + at.to, to_dtype, bare::load<Wide>(from + at.from, from_dtype));
  }
}

char* bytes_of(const Tensor& tensor) { return static_cast<char*>(opferry::data(tensor)); }

std::vector<Loop> element_loops(const Tensor& to, const Tensor& from) {
  return detail::plan_loops(target::sizes(to), {nullptr, target::dtype(to), target::strides(to)},
                            {nullptr, target::dtype(from), target::strides(from)});
}

/// The same loops, of which the innermost is over adjacent bytes.
std::vector<Loop> byte_loops(const Tensor& to, const Tensor& from) {
  std::vector<Loop> loops = element_loops(to, from);
  const int64_t width = opferry::element_size(to);
  if (Loop& inner = loops.front(); inner.to_step == width && inner.from_step == width) {
    inner = {inner.count * width, 1, 1};
  } else {
    loops.insert(loops.begin(), {width, 1, 1});
  }
  return loops;
}

/// Calls `action(Word(), loops)` for the widest word that is aligned in every row of both arrays.
template <typename Action>
void in_words(std::vector<Loop> loops, const char* to, const char* from, const Action& action) {
  uint64_t bits = reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from) |
                  loops.front().count | kWidestWord;
  for (size_t d = 1; d < loops.size(); ++d) bits |= loops[d].to_step | loops[d].from_step;
  const auto width = static_cast<int64_t>(bits & (~bits + 1));
  loops.front() = {loops.front().count / width, width, width};
  if (loops.front().count == 1 && loops.size() > 1) loops.erase(loops.begin());

  if (width == 1) return action(uint8_t(), loops);
  if (width == 2) return action(uint16_t(), loops);
  if (width == 4) return action(uint32_t(), loops);
  return width == 8 ? action(uint64_t(), loops) : action(uint4(), loops);
}

template <typename To, typename From>
void copy_as(const std::vector<Loop>& loops, char* to, const char* from) {
  const BatchesOf<From> batches(loops);
  bare::launch(copy_kernel<To, From>, batches.count(), batches, to, from);
}

/// False, with nothing done, unless the tensors have these two types, in either order.
template <typename A, typename B>
bool cast_between(const Tensor& to, const Tensor& from) {
  const std::pair dtypes(target::dtype(to), target::dtype(from));
  constexpr DataType kA = CppTypeToScalarType<A>::value;
  constexpr DataType kB = CppTypeToScalarType<B>::value;
  if (dtypes != std::pair(kA, kB) && dtypes != std::pair(kB, kA)) return false;
  const auto cast = dtypes.first == kA ? copy_as<A, B> : copy_as<B, A>;
  cast(element_loops(to, from), bytes_of(to), bytes_of(from));
  return true;
}

}  // namespace

void fill(const Tensor& tensor, const void* element) {
  const int64_t width = opferry::element_size(tensor);
  Pattern pattern{};
  for (int64_t i = 0; i < kWidestWord; i += width) std::memcpy(pattern.bytes + i, element, width);
  char* to = bytes_of(tensor);
  if (opferry::is_contiguous(tensor) &&
      std::count(pattern.bytes, pattern.bytes + width, pattern.bytes[0]) == width) {
    OPFERRY_CUDA_CHECK(
        cudaMemsetAsync(to, pattern.bytes[0], opferry::nbytes(tensor), opferry::current_stream()));
    return;
  }
  in_words(byte_loops(tensor, tensor), to, nullptr, [&](auto word, const std::vector<Loop>& loops) {
    const Walk walk(loops);
    bare::launch(fill_kernel<decltype(word)>, walk.count(), walk, to, pattern);
  });
}

void copy(const Tensor& destination, const Tensor& source) {
  if (target::strides(destination) == target::strides(source) &&
      opferry::is_non_overlapping_and_dense(destination)) {
    return target::transfer(destination, source);
  }
  char* to = bytes_of(destination);
  const char* from = bytes_of(source);
  in_words(byte_loops(destination, source), to, from,
           [&](auto word, const std::vector<Loop>& loops) {
             copy_as<decltype(word), decltype(word)>(loops, to, from);
           });
}

void cast(const Tensor& destination, const Tensor& source) {
  if (cast_between<float, Half>(destination, source) ||
      cast_between<float, BFloat16>(destination, source) ||
      cast_between<int32_t, int64_t>(destination, source)) {
    return;
  }
  const DataType from = target::dtype(source);
  auto* kernel = cast_kernel<complex<double>>;
  if (from == kUInt64) {
    kernel = cast_kernel<uint64_t>;
  } else if (opferry::isIntegralType(from, true)) {
    kernel = cast_kernel<int64_t>;
  } else if (from == kFloat || opferry::isReducedFloatingType(from)) {
    kernel = cast_kernel<float>;
  }
  const Walk walk(element_loops(destination, source));
  bare::launch(kernel, walk.count(), walk, bytes_of(destination), target::dtype(destination),
               bytes_of(source), from);
}

void transfer(const Tensor& destination, const Tensor& source) {
  const bool on_gpus = opferry::is_cuda(destination) && opferry::is_cuda(source);
  OPFERRY_CUDA_CHECK(cudaMemcpyAsync(
      bytes_of(destination), bytes_of(source), opferry::nbytes(source),
      on_gpus ? cudaMemcpyDeviceToDevice : cudaMemcpyDefault, opferry::current_stream()));
}

}  // namespace opferry::target

#endif
