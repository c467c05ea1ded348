// Where the strided kernels find their elements. It needs no GPU.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

#include "opferry/bare/batches.cuh"
#include "opferry/bare/walk.cuh"

namespace opferry::bare {
namespace {

TEST(Divisor, GivesTheQuotient) {
  std::mt19937 random(0);  // NOLINT(bugprone-random-generator-seed): the same cases every time
  std::vector<uint32_t> divisors = {1, 2, 3, 7, 137, 1U << 30, (1U << 30) + 1, INT32_MAX};
  for (int bits = 1; bits < 32; ++bits) divisors.push_back((random() >> bits) | 1);
  for (const uint32_t divisor : divisors) {
    const uint32_t multiple = INT32_MAX / divisor * divisor;
    std::vector<uint32_t> numbers = {0, divisor - 1, divisor, multiple - 1, multiple, INT32_MAX};
    for (int i = 0; i < 1000; ++i) numbers.push_back(random() >> 1);
    for (const uint32_t number : numbers)
      ASSERT_EQ(Divisor(divisor).divide(number), number / divisor) << number << " / " << divisor;
  }
}

TEST(Walk, FindsElementsOnBothSidesOf31Bits) {
  for (const int64_t outer : {int64_t{5}, int64_t{1} << 30}) {
    const Walk walk({{137, 2, 4}, {3, 288, 0}, {outer, 1000, 7}});
    ASSERT_EQ(walk.count(), outer * 137 * 3);
    for (const int64_t i :
         {int64_t{0}, int64_t{136}, int64_t{137}, int64_t{411}, walk.count() - 1}) {
      EXPECT_EQ(walk[i].to, i % 137 * 2 + i / 137 % 3 * 288 + i / 411 * 1000);
      EXPECT_EQ(walk[i].from, i % 137 * 4 + i / 411 * 7);
    }
  }
}

template <int kSize>
void expect_each_item_once(const std::vector<detail::Loop>& loops) {
  using Item = std::pair<int64_t, int64_t>;
  const Walk walk(loops);
  std::vector<Item> expected;
  expected.reserve(walk.count());
  for (int64_t i = 0; i < walk.count(); ++i) expected.emplace_back(walk[i].to, walk[i].from);

  const Batches<kSize> batches(loops);
  std::vector<Item> moved;
  const auto read = [&](int64_t to, int64_t from) {
    EXPECT_TRUE(std::binary_search(expected.begin(), expected.end(), Item(to, from)));
    return Item(to, from);
  };
  const auto write = [&](int64_t to, Item item) {
    EXPECT_EQ(to, item.first);
    moved.push_back(item);
  };
  for (int64_t i = 0; i < batches.count(); ++i) batches.visit(i, read, write);
  std::sort(moved.begin(), moved.end());
  EXPECT_EQ(moved, expected) << kSize << " to a batch";
}

TEST(Batches, VisitEachItemOnce) {
  constexpr int64_t kRowStep = 5000;
  for (const int64_t columns : {1, 3, 7, 8, 9, 17, 137, 1025}) {
    for (const int64_t rows : {1, 3, 7, 8, 9, 17}) {
      // The source repeats its row, has rows of its own, or is transposed.
      for (const int64_t from_step : {int64_t{0}, 7 * kRowStep, int64_t{1}}) {
        SCOPED_TRACE(opferry::str(rows, " rows of ", columns, ", step ", from_step));
        const std::vector<detail::Loop> loops = {
            {columns, 2, 20}, {rows, kRowStep, from_step}, {2, rows * kRowStep, 7}};
        expect_each_item_once<1>(loops);
        expect_each_item_once<4>(loops);
        expect_each_item_once<8>(loops);
      }
    }
  }
}

}  // namespace
}  // namespace opferry::bare
