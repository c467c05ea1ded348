// A warpgroup's matrix products by Hopper's wgmma. MmaSm80 describes the interface.
#pragma once

#include "opferry/kernels/detail/fragments.cuh"

// An instruction names each register of its sum, and its other operands follow those.
#define OPFERRY_NAMES_16 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define OPFERRY_NAMES_32 \
  OPFERRY_NAMES_16 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define OPFERRY_NAMES_64                                             \
  OPFERRY_NAMES_32                                                   \
  ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47" \
  ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define OPFERRY_NAMES_96                                             \
  OPFERRY_NAMES_64                                                   \
  ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79" \
  ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define OPFERRY_NAMES_128                                                        \
  OPFERRY_NAMES_96                                                               \
  ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111" \
  ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define OPFERRY_SUM_4(i) "+f"(sum[i]), "+f"(sum[(i) + 1]), "+f"(sum[(i) + 2]), "+f"(sum[(i) + 3])
#define OPFERRY_SUM_16(i) \
  OPFERRY_SUM_4(i), OPFERRY_SUM_4((i) + 4), OPFERRY_SUM_4((i) + 8), OPFERRY_SUM_4((i) + 12)
#define OPFERRY_SUM_32(i) OPFERRY_SUM_16(i), OPFERRY_SUM_16((i) + 16)
#define OPFERRY_SUM_64(i) OPFERRY_SUM_32(i), OPFERRY_SUM_32((i) + 32)
#define OPFERRY_SUM_96(i) OPFERRY_SUM_64(i), OPFERRY_SUM_32((i) + 64)
#define OPFERRY_SUM_128(i) OPFERRY_SUM_64(i), OPFERRY_SUM_64((i) + 64)

#define OPFERRY_WGMMA_OF(type, columns, count, flag, operands, ...)                  \
  asm volatile("{ .reg .pred add; setp.ne.b32 add, %" #flag                          \
               ", 0;\n"                                                              \
               "wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32." type "." type \
               " {" OPFERRY_NAMES_##count "}, " operands "; }"                       \
               : OPFERRY_SUM_##count(0)                                              \
               : "r"(int{add}), "l"(describe(right)), "n"(int{kRightDown}), __VA_ARGS__)

#define OPFERRY_WGMMA_IN(type, columns, count, flag, b, b_down, a0, a1, a2, a3)                \
  if constexpr (std::is_same_v<Left, uint4>) {                                                 \
    OPFERRY_WGMMA_OF(type, columns, count, flag,                                               \
                     "{%" #a0 ",%" #a1 ",%" #a2 ",%" #a3 "}, %" #b ", add, 1, 1, %" #b_down,   \
                     "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w));                      \
  } else {                                                                                     \
    OPFERRY_WGMMA_OF(type, columns, count, flag,                                               \
                     "%" #a0 ", %" #b ", add, 1, 1, %" #a1 ", %" #b_down, "l"(describe(left)), \
                     "n"(int{kLeftDown}));                                                     \
  }

// The numbers that follow are those of the asm statement's operands after the sum and the flag.
#define OPFERRY_WGMMA(columns, count, ...)                       \
  if constexpr (kCount == count && kIsHalf<T>) {                 \
    OPFERRY_WGMMA_IN("f16", columns, count, count, __VA_ARGS__)  \
  } else if constexpr (kCount == count) {                        \
    OPFERRY_WGMMA_IN("bf16", columns, count, count, __VA_ARGS__) \
  }

namespace opferry::kernels::detail {

struct MmaSm90 {
  static constexpr int kSharedBytes = 227 * 1024;

  __device__ static void publish_tiles() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  template <typename... Arrays>
  __device__ static void begin(Arrays&... arrays) {
    (pin(arrays), ...);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  }

  __device__ static void commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

  template <int kPending, typename... Arrays>
  __device__ static void wait(Arrays&... sums) {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kPending) : "memory");
    (pin(sums), ...);
  }

  template <typename T, bool kLeftDown, bool kRightDown, int kCount, typename Left, int kRows>
  __device__ static void multiply(float (&sum)[kCount], Left left, Tile<kRows> right, bool add) {
    static_assert(kCount == 16 || kCount == 32 || kCount == 64 || kCount == 96 || kCount == 128);
    // NOLINTBEGIN(bugprone-branch-clone): the instructions differ.
    OPFERRY_WGMMA(32, 16, 17, 18, 19, 20, 21, 22)
    OPFERRY_WGMMA(64, 32, 33, 34, 35, 36, 37, 38)
    OPFERRY_WGMMA(128, 64, 65, 66, 67, 68, 69, 70)
    OPFERRY_WGMMA(192, 96, 97, 98, 99, 100, 101, 102)
    OPFERRY_WGMMA(256, 128, 129, 130, 131, 132, 133, 134)
    // NOLINTEND(bugprone-branch-clone)
  }

  template <int kRows>
  __device__ static void store(Tile<kRows> tile, uint4 operand) {
    const uint32_t address =
        tile.address(warp_in_group() * 16 + lane_index() % 16, lane_index() / 16 * 8);
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(address),
                 "r"(operand.x), "r"(operand.y), "r"(operand.z), "r"(operand.w)
                 : "memory");
  }

 private:
  /// The start, the distances between panels and between groups of 8 rows, and the swizzle.
  template <int kRows>
  __device__ static uint64_t describe(Tile<kRows> tile) {
    constexpr uint64_t kHigh = 8 * Tile<kRows>::kRowChunks | 1 << 30;
    return kHigh << 32 | (tile.first_row + tile.first_chunk + (Tile<kRows>::kPanelChunks << 16));
  }

  /// Keeps the compiler from moving other uses of a register across this point.
  __device__ static void pin(float& x) { asm volatile("" : "+f"(x)); }
  __device__ static void pin(uint4& x) {
    asm volatile("" : "+r"(x.x), "+r"(x.y), "+r"(x.z), "+r"(x.w));
  }
  template <typename Element, int kCount>
  __device__ static void pin(Element (&array)[kCount]) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) pin(array[i]);
  }
};

}  // namespace opferry::kernels::detail
