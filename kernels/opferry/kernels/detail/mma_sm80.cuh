// A warpgroup's matrix products by mma.sync. MmaSm90 has the same interface, so that a kernel is
// written once for both.
#pragma once

#include "opferry/kernels/detail/fragments.cuh"

namespace opferry::kernels::detail {

struct MmaSm80 {
  /// What a block may have.
  static constexpr int kSharedBytes = 163 * 1024;

  /// Goes between writes to a tile and the barrier before the products that read it.
  __device__ static void publish_tiles() {}
  /// Starts a batch of products, with the arrays of registers that they use.
  template <typename... Arrays>
  __device__ static void begin(Arrays&...) {}
  __device__ static void commit() {}
  /// Waits for all batches but the last kPending, after which these sums may be used.
  template <int kPending, typename... Arrays>
  __device__ static void wait(Arrays&...) {}

  /// sum (64 x N) = left (64 x 16) * right (16 x N), plus the old sum if `add`. `left` is an
  /// operand in registers or a tile. A tile's 16 terms lie along its rows, or down its columns
  /// where the flag says so.
  template <typename T, bool kLeftDown, bool kRightDown, int kCount, typename Left, int kRows>
  __device__ static void multiply(float (&sum)[kCount], Left left, Tile<kRows> right, bool add) {
    const uint4 a = left_operand<kLeftDown>(left);
#pragma unroll
    for (int i = 0; i < kCount; ++i) sum[i] = add ? sum[i] : 0;
#pragma unroll
    for (int i = 0; i < kCount; i += 8) {
      const uint4 b = load<kRightDown, kRightDown>(kRightDown ? right.from(0, 2 * i)  //
                                                              : right.from(2 * i, 0));
      multiply_16x8<T>(sum + i, a, b.x, b.y);
      multiply_16x8<T>(sum + i + 4, a, b.z, b.w);
    }
  }

  /// Writes an operand to a tile's first 16 columns.
  template <int kRows>
  __device__ static void store(Tile<kRows> tile, uint4 operand) {
    const uint32_t pairs[] = {operand.x, operand.y, operand.z, operand.w};
#pragma unroll
    for (int i = 0; i < 4; ++i)
      asm volatile("st.shared.b32 [%0], %1;" ::"r"(tile.address(fragment_row(i % 2), i / 2 * 8) +
                                                   2 * quad_column()),
                   "r"(pairs[i])
                   : "memory");
  }

  /// A warp's product, with the right operand in registers.
  template <typename T>
  __device__ static void multiply_16x8(float* sum, uint4 a, uint32_t b0, uint32_t b1) {
#define OPFERRY_MMA(type)                                                                       \
  OPFERRY_SM80_ASM("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                       \
                   ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+f"(sum[0]), \
                   "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3]) : "r"(a.x), "r"(a.y), "r"(a.z),     \
                   "r"(a.w), "r"(b0), "r"(b1))
    if constexpr (kIsHalf<T>) {  // NOLINT(bugprone-branch-clone): likewise.
      OPFERRY_MMA("f16");
    } else {
      OPFERRY_MMA("bf16");
    }
#undef OPFERRY_MMA
  }

 private:
  /// The four 8 x 8 blocks in a tile's corner.
  template <bool kTranspose, bool kDownFirst, int kRows>
  __device__ static uint4 load(Tile<kRows> tile) {
    const int first = lane_index() / 8 % 2 * 8;
    const int second = lane_index() / 16 * 8;
    const uint32_t address =
        tile.address(lane_index() % 8 + (kDownFirst ? first : second), kDownFirst ? second : first);
    uint4 blocks = {};
#define OPFERRY_LDMATRIX(modifier)                                      \
  OPFERRY_SM80_ASM("ldmatrix.sync.aligned.m8n8.x4" modifier             \
                   ".shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(blocks.x), \
                   "=r"(blocks.y), "=r"(blocks.z), "=r"(blocks.w) : "r"(address) : "memory")
    if constexpr (kTranspose) {  // NOLINT(bugprone-branch-clone): the instructions differ.
      OPFERRY_LDMATRIX(".trans");
    } else {
      OPFERRY_LDMATRIX("");
    }
#undef OPFERRY_LDMATRIX
    return blocks;
  }

  template <bool kDown>
  __device__ static uint4 left_operand(uint4 operand) {
    return operand;
  }

  template <bool kDown, int kRows>
  __device__ static uint4 left_operand(Tile<kRows> tile) {
    const int first = warp_in_group() * 16;
    return load<kDown, !kDown>(kDown ? tile.from(0, first) : tile.from(first, 0));
  }
};

}  // namespace opferry::kernels::detail
