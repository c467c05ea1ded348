// What the classes of options of `torch::nn::functional` are made of.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "opferry/array_ref.h"

/// A private member, with a setter that can be chained and two getters.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPFERRY_DETAIL_OPTION(Type, name, initial) \
 public:                                           \
  auto& name(Type value) {                         \
    name##_ = std::move(value);                    \
    return *this;                                  \
  }                                                \
  Type& name() { return name##_; }                 \
  const Type& name() const { return name##_; }     \
                                                   \
 private:                                          \
  Type name##_ = initial
// NOLINTEND(bugprone-macro-parentheses)

namespace opferry {

/// One value for each of `kRank` dimensions. A single number stands for all of them.
template <size_t kRank, typename T = int64_t>
class ExpandingArray {
 public:
  using Values = std::array<T, kRank>;

  ExpandingArray(T everywhere) { values_.fill(everywhere); }
  ExpandingArray(ArrayRef<T> each) {
    OPFERRY_CHECK(each.size() == kRank, "The list ", each, " must have a length of ", kRank);
    std::copy_n(each.begin(), kRank, values_.begin());
  }
  ExpandingArray(std::initializer_list<T> each) : ExpandingArray(ArrayRef<T>(each)) {}
  ExpandingArray(const std::vector<T>& each) : ExpandingArray(ArrayRef<T>(each)) {}
  ExpandingArray(const Values& each) : values_(each) {}

  Values& operator*() { return values_; }
  const Values& operator*() const { return values_; }
  Values* operator->() { return &values_; }
  const Values* operator->() const { return &values_; }
  operator ArrayRef<T>() const { return values_; }
  size_t size() const { return kRank; }

 private:
  Values values_{};
};

}  // namespace opferry
