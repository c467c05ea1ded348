#include "opferry/kernels/c_concat.h"

#include "opferry/kernels/detail/device.cuh"
#include "opferry/kernels/detail/host.h"

namespace opferry::kernels {
namespace {

using namespace detail;

constexpr int kRowsPerThread = 4;

/// Copies `parts` matrices of [rows, width]. All distances are in bytes.
struct Copy {
  const char* from;
  int64_t from_pitch;
  int64_t from_step;  ///< to the next part
  char* to;
  int64_t to_pitch;
  int64_t to_step;
  int parts;
  int64_t rows;
  int64_t width;
};

/// Neighbouring blocks take the same rows of all parts, so that whole joined rows are written
/// together.
template <typename Word>
__global__ void c_concat_copy(Copy copy, unsigned blocks_in_row) {
  const unsigned strip = blockIdx.x / blocks_in_row;
  const unsigned part = strip % copy.parts;
  const int64_t first_row = int64_t{strip / copy.parts} * blockDim.y * kRowsPerThread + threadIdx.y;
  const int64_t byte =
      (int64_t{blockIdx.x % blocks_in_row} * blockDim.x + threadIdx.x) * int64_t{sizeof(Word)};
  if (byte >= copy.width) return;
  const char* from = copy.from + part * copy.from_step + byte;
  char* to = copy.to + part * copy.to_step + byte;

  Word words[kRowsPerThread];
#pragma unroll
  for (int i = 0; i < kRowsPerThread; ++i) {
    const int64_t row = first_row + int64_t{i} * blockDim.y;
    if (row < copy.rows) words[i] = *reinterpret_cast<const Word*>(from + row * copy.from_pitch);
  }
#pragma unroll
  for (int i = 0; i < kRowsPerThread; ++i) {
    const int64_t row = first_row + int64_t{i} * blockDim.y;
    if (row < copy.rows) *reinterpret_cast<Word*>(to + row * copy.to_pitch) = words[i];
  }
}

/// Moves the widest of the words that the width and both addresses are multiples of.
template <typename Word, typename... Narrower>
void launch(const Context& context, const Copy& copy) {
  if constexpr (sizeof...(Narrower) > 0) {
    if (copy.width % sizeof(Word) != 0 || !are_aligned(sizeof(Word), copy.from, copy.to))
      return launch<Narrower...>(context, copy);
  }
  const int64_t words = copy.width / static_cast<int64_t>(sizeof(Word));
  const unsigned across = 1U << bits_below(std::min<int64_t>(words, kBlockSize));
  const dim3 block(across, kBlockSize / across);
  const int64_t blocks_in_row = ceil_div(words, block.x);
  const int64_t strips = ceil_div(copy.rows, int64_t{block.y} * kRowsPerThread) * copy.parts;
  c_concat_copy<Word><<<strips * blocks_in_row, block, 0, context.stream>>>(copy, blocks_in_row);
}

void copy_parts(const Context& context, const char* operation, const Copy& copy) {
  if (copy.rows == 0 || copy.width == 0) return;
  launch<uint4, uint2, uint32_t, uint16_t, uint8_t>(context, copy);
  check_launch(operation);
}

/// The bytes in a row of one part.
int64_t checked_width(const char* operation, int rank, int ranks, const Part& part) {
  require(rank >= 0 && rank < ranks, operation, ": there is no rank ", rank, " among ", ranks);
  require_sizes(operation, {ranks, part.rows, part.width, size_of(part.dtype)});
  return part.width * size_of(part.dtype);
}

}  // namespace

void c_concat_reorder(const Context& context, int ranks, const void* gathered, const Part& part,
                      void* out) {
  const int64_t width = checked_width("c_concat", 0, ranks, part);
  copy_parts(context, "c_concat",
             {static_cast<const char*>(gathered), width, part.rows * width, static_cast<char*>(out),
              ranks * width, width, ranks, part.rows, width});
}

void c_split_slice(const Context& context, int rank, int ranks, const void* x, const Part& part,
                   void* out) {
  const int64_t width = checked_width("c_split", rank, ranks, part);
  copy_parts(context, "c_split",
             {static_cast<const char*>(x) + rank * width, ranks * width, 0, static_cast<char*>(out),
              width, 0, 1, part.rows, width});
}

void c_concat(const Context& context, const RingPlace& place, const void* x, const Part& part,
              void* out) {
  const int64_t bytes = part.rows * checked_width("c_concat", place.rank, place.ranks, part);
  check_place("c_concat", place);
  if (part.rows <= 1) return all_gather(context, place, x, bytes, out);  // It is in order as it is.
  Scratch scratch(context);
  char* gathered = scratch.take<char>(place.ranks * bytes);
  all_gather(context, place, x, bytes, gathered);
  c_concat_reorder(context, place.ranks, gathered, part, out);
}

void c_split(const Context& context, const RingPlace& place, const void* x, const Part& part,
             void* out) {
  check_place("c_split", place);
  c_split_slice(context, place.rank, place.ranks, x, part, out);
}

}  // namespace opferry::kernels
