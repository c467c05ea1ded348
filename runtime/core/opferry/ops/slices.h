// What may stand in Python's `x[...]`, and the view that integers, slices, None and `...` give.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include "opferry/views.h"

namespace opferry {
namespace indexing {

struct EllipsisIndexType {};

inline constexpr std::nullopt_t None = std::nullopt;
inline constexpr EllipsisIndexType Ellipsis{};

class Slice {
 public:
  Slice(std::optional<int64_t> start = None, std::optional<int64_t> stop = None,
        std::optional<int64_t> step = None)
      : start_(start), stop_(stop), step_(step.value_or(1)) {
    OPFERRY_CHECK_VALUE(step_ != 0, "The step of a slice cannot be zero");
  }

  Tensor of(const Tensor& tensor, int64_t dim) const {
    OPFERRY_CHECK_VALUE(step_ > 0, "The step of a slice must be greater than zero");
    return opferry::slice(tensor, dim, start_, stop_, step_);
  }

 private:
  std::optional<int64_t> start_;
  std::optional<int64_t> stop_;
  int64_t step_;
};

/// One of the entries between the brackets.
class TensorIndex {
 public:
  TensorIndex(std::nullopt_t none) : value_(none) {}
  TensorIndex(EllipsisIndexType ellipsis) : value_(ellipsis) {}
  TensorIndex(const char* text) : value_(Ellipsis) {
    OPFERRY_CHECK_VALUE(std::string_view(text) == "...", "Expected \"...\" as an index, but got \"",
                        text, "\"");
  }
  TensorIndex(int64_t integer) : value_(integer) {}
  TensorIndex(int integer) : value_(int64_t{integer}) {}
  template <typename T, typename = std::enable_if_t<std::is_same_v<T, bool>>>
  TensorIndex(T boolean) : value_(boolean) {}
  TensorIndex(Slice slice) : value_(slice) {}
  TensorIndex(Tensor tensor) : value_(std::move(tensor)) {}

  /// Null if the entry is of another kind.
  template <typename T>
  const T* as() const {
    return std::get_if<T>(&value_);
  }

 private:
  std::variant<std::nullopt_t, EllipsisIndexType, int64_t, bool, Slice, Tensor> value_;
};

}  // namespace indexing

namespace detail {

inline bool is_mask(const Tensor& index) {
  return opferry::dtype(index) == kBool || opferry::dtype(index) == kByte;
}

/// Takes a view of a tensor, one entry after another.
class Slicer {
 public:
  Slicer(const Tensor& self, ArrayRef<indexing::TensorIndex> entries)
      : view_(opferry::alias(self)), unnamed_(opferry::dim(self)) {
    for (const indexing::TensorIndex& entry : entries) unnamed_ -= dimensions_named(entry);
    OPFERRY_CHECK_INDEX(unnamed_ >= 0, "Too many indices for a tensor of ", opferry::dim(self),
                        " dimensions");
  }

  const Tensor& view() const { return view_; }

  /// The entry is neither a tensor nor a bool.
  void slice_by(const indexing::TensorIndex& entry) {
    if (const auto* integer = entry.as<int64_t>()) {
      view_ = opferry::select(view_, next_, *integer);
    } else if (const auto* slice = entry.as<indexing::Slice>()) {
      view_ = slice->of(view_, next_++);
    } else if (entry.as<indexing::EllipsisIndexType>()) {
      next_ += std::exchange(unnamed_, 0);
    } else {
      view_ = opferry::unsqueeze(view_, next_++);
    }
  }

 protected:
  Tensor view_;
  int64_t next_ = 0;  ///< the dimension of the view that the next entry applies to

 private:
  static int64_t dimensions_named(const indexing::TensorIndex& entry) {
    if (const auto* tensor = entry.as<Tensor>())
      return is_mask(*tensor) ? opferry::dim(*tensor) : 1;
    return entry.as<int64_t>() || entry.as<indexing::Slice>() ? 1 : 0;
  }

  int64_t unnamed_;  ///< how many dimensions an ellipsis stands for
};

/// Python lets an assigned value have spare dimensions of size 1 in front.
inline Tensor without_leading_ones(Tensor value) {
  while (opferry::dim(value) > 0 && opferry::size(value, 0) == 1)
    value = opferry::squeeze(value, 0);
  return value;
}

}  // namespace detail
}  // namespace opferry
