// Matrices of 16-bit numbers in shared memory, and the asynchronous copies that fill them.
#pragma once

#include <cstdint>

// A build may include older GPUs, which the host refuses before any launch.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#define OPFERRY_SM80_ASM(...) __trap()
#else
#define OPFERRY_SM80_ASM(...) asm volatile(__VA_ARGS__)
#endif

namespace opferry::kernels::detail {

constexpr unsigned kWholeWarp = 0xffffffff;
constexpr int kGroupThreads = 128;  ///< A warpgroup: the four warps that share a product.
constexpr int kGroupRows = 64;      ///< The rows of that product, 16 to a warp.
constexpr int kStep = 16;           ///< The terms that one instruction sums.
constexpr int kChunk = 8;           ///< The numbers in 16 bytes.
constexpr int kPanel = 64;          ///< The numbers in 128 bytes.

/// The remainder shows the compiler that it is not negative, which makes its divisions shifts.
__device__ inline int thread_index() { return static_cast<int>(threadIdx.x % 1024); }
__device__ inline int block_index() { return static_cast<int>(blockIdx.x); }
__device__ inline int lane_index() { return thread_index() % 32; }
__device__ inline int thread_in_group() { return thread_index() % kGroupThreads; }
__device__ inline int warp_in_group() { return thread_index() / 32 % 4; }
/// Tells the compiler that the warp agrees on `x`, which can then stay in a uniform register.
__device__ inline int uniform(int x) { return __shfl_sync(kWholeWarp, x, 0); }
__device__ inline int group_index() { return uniform(thread_index() / kGroupThreads); }

/// An address in global memory that the compiler must keep, and not work out again for each use.
template <typename T>
__device__ T* kept(T* address) {
  asm("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
  return address;
}

/// The compiler leaves these reads where they are, instead of moving them to their first use.
__device__ inline int read_early(const int* address) {
  int x = 0;
  asm volatile("ld.global.ca.s32 %0, [%1];" : "=r"(x) : "l"(address));
  return x;
}
__device__ inline uint4 read_early(const uint4* address) {
  uint4 x = {};
  asm volatile("ld.global.ca.v4.u32 {%0,%1,%2,%3}, [%4];"
               : "=r"(x.x), "=r"(x.y), "=r"(x.z), "=r"(x.w)
               : "l"(address));
  return x;
}

/// For what is not read again soon, and should not drive the keys out of L2.
__device__ inline void write_once(uint4* address, uint4 x) {
  asm volatile("st.global.cs.v4.u32 [%0], {%1,%2,%3,%4};" ::"l"(address), "r"(x.x), "r"(x.y),
               "r"(x.z), "r"(x.w)
               : "memory");
}

/// The block's dynamic shared memory.
template <typename Memory>
__device__ Memory& shared_memory() {
  extern __shared__ __align__(1024) char tile_memory[];
  // Or the compiler would read the address from a slow register again for each use.
  const int address = uniform(static_cast<int>(__cvta_generic_to_shared(tile_memory)));
  return *static_cast<Memory*>(__cvta_shared_to_generic(static_cast<unsigned>(address)));
}

/// Panels of kRows x 64 numbers, one after another. Chunk c of a panel's row r lies at c ^ (r % 8):
/// that is wgmma's 128-byte swizzle, and keeps ldmatrix free of bank conflicts as well.
template <int kRows>
struct Tile {
  static constexpr int kRowChunks = kPanel / kChunk;
  static constexpr int kPanelChunks = kRows * kRowChunks;
  static constexpr int bytes(int columns) { return kRows * columns * 2; }

  uint32_t first_row;  ///< Its address, in chunks.
  int first_chunk;     ///< Within that row.

  /// `memory` is aligned to 1024 bytes.
  __device__ static Tile in(const void* memory) {
    return {static_cast<uint32_t>(__cvta_generic_to_shared(memory)) / 16, 0};
  }

  /// The part from a row and a column on, both multiples of 8.
  __device__ Tile from(unsigned row, unsigned column) const {
    return {first_row + column / kPanel * kPanelChunks + row * kRowChunks,
            first_chunk + static_cast<int>(column % kPanel / kChunk)};
  }

  /// Of the chunk that starts at `column`.
  __device__ uint32_t address(unsigned row, unsigned column) const {
    const Tile part = from(row, column);
    return (part.first_row + (part.first_chunk ^ (row % 8))) * 16;
  }
};

/// Copies a chunk, or writes zeros and reads nothing.
__device__ inline void copy_async(uint32_t address, const void* source, bool present) {
  OPFERRY_SM80_ASM("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(source),
                   "r"(present ? 16 : 0) : "memory");
}

/// The same for one number.
__device__ inline void copy_async(float* shared, const float* source, bool present) {
  OPFERRY_SM80_ASM("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(
                       static_cast<uint32_t>(__cvta_generic_to_shared(shared))),
                   "l"(source), "r"(present ? 4 : 0) : "memory");
}

__device__ inline void commit_copies() { OPFERRY_SM80_ASM("cp.async.commit_group;" :: : "memory"); }

/// Waits for all of this thread's copies but its last kPending batches.
template <int kPending>
__device__ void wait_for_copies() {
  OPFERRY_SM80_ASM("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

/// kThreads neighbours start to fill a tile from a matrix. Rows from `rows` on become zeros.
template <int kThreads, int kRows, typename T>
__device__ void fill_tile(Tile<kRows> tile, const T* matrix, int pitch, int rows, int panels) {
  const int column = thread_index() % 8 * kChunk;
#pragma unroll
  for (int pass = 0; pass < kRows * 8 / kThreads; ++pass) {
    const int row = (pass * kThreads + thread_index() % kThreads) / 8;
    const T* source = matrix + (row < rows ? row : 0) * pitch + column;
    for (int panel = 0; panel < panels; ++panel)
      copy_async(tile.from(0, panel * kPanel).address(row, column), source + panel * kPanel,
                 row < rows);
  }
}

}  // namespace opferry::kernels::detail
