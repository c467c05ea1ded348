// Contractions of any dimensions, as matrix products from left to right.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "opferry/ops/diagonals.h"
#include "opferry/ops/matmul.h"

namespace opferry {
namespace detail {

/// A tensor with a label for each dimension: a letter, or for the dimensions of an ellipsis their
/// negative distance from its end.
struct Labelled {
  Tensor tensor;
  Dims labels;

  bool has(int64_t label) const { return dim_of(label) < static_cast<int64_t>(labels.size()); }
  int64_t dim_of(int64_t label) const {
    return std::find(labels.begin(), labels.end(), label) - labels.begin();
  }
  int64_t size_of(int64_t label) const {
    return has(label) ? opferry::size(tensor, dim_of(label)) : 1;
  }

  Tensor in_order(const Dims& order) const {
    Dims dims;
    for (const int64_t label : order) dims.push_back(dim_of(label));
    return opferry::permute(tensor, dims);
  }

  /// A label that is given twice stands for a diagonal.
  void merge_repeats() {
    for (int64_t dim = 0; dim < static_cast<int64_t>(labels.size()); ++dim) {
      const int64_t label = labels[dim];
      const int64_t first = dim_of(label);
      if (first == dim) continue;
      OPFERRY_CHECK(size_of(label) == opferry::size(tensor, dim),
                    "einsum() got a repeated subscript for different sizes in ",
                    opferry::sizes(tensor));
      tensor = opferry::diagonal(tensor, 0, first, dim);
      labels.erase(labels.begin() + dim);
      labels.erase(labels.begin() + first);
      labels.push_back(label);
      dim = 0;
    }
  }

  template <typename Predicate>
  void sum_unless(const Predicate& is_kept, bool always_widen = false) {
    Dims summed;
    Dims kept;
    for (const int64_t label : labels)
      is_kept(label) ? kept.push_back(label) : summed.push_back(dim_of(label));
    if (summed.empty()) return;
    // A sum widens integers, which PyTorch avoids before a product where there is nothing to add.
    const Tensor squeezed = opferry::squeeze(tensor, summed);
    const bool trivial = opferry::sizes(squeezed).size() == kept.size();
    tensor = trivial && !always_widen ? squeezed : opferry::sum(tensor, summed);
    labels = kept;
  }
};

inline Dims parse_labels(std::string_view text, int64_t ellipsis_rank) {
  Dims labels;
  const size_t ellipsis = text.find("...");
  for (size_t i = 0; i < text.size(); ++i) {
    if (i == ellipsis) {
      for (int64_t back = ellipsis_rank; back > 0; --back) labels.push_back(-back);
      i += 2;
      continue;
    }
    const char letter = text[i];
    OPFERRY_CHECK((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'),
                  "einsum() got the invalid subscripts ", text);
    labels.push_back(letter);
  }
  return labels;
}

inline std::vector<Labelled> label_operands(std::string_view text, TensorList tensors) {
  OPFERRY_CHECK(
      std::count(text.begin(), text.end(), ',') + 1 == static_cast<int64_t>(tensors.size()),
      "einsum() got ", tensors.size(), " operands for ", text);
  std::vector<Labelled> operands;
  for (const Tensor& tensor : tensors) {
    const std::string_view own = text.substr(0, text.find(','));
    text.remove_prefix(std::min(own.size() + 1, text.size()));
    const int64_t unnamed = opferry::dim(tensor) + 3 - static_cast<int64_t>(own.size());
    Labelled operand{tensor, detail::parse_labels(own, unnamed)};
    OPFERRY_CHECK(operand.labels.size() == opferry::sizes(tensor).size(),
                  "einsum() got the subscripts ", own, " for the sizes ", opferry::sizes(tensor));
    operands.push_back(std::move(operand));
  }
  return operands;
}

/// The product of two operands, summed over the labels that are not `needed` later.
template <typename Needed>
Labelled contract(Labelled a, Labelled b, const Needed& needed) {
  // A size of 1 broadcasts, so the other operand is summed by itself.
  const auto is_shared = [&](int64_t label) {
    return a.size_of(label) != 1 && b.size_of(label) != 1;
  };
  const auto is_kept = [&](int64_t label) { return needed(label) || is_shared(label); };
  a.sum_unless(is_kept);
  b.sum_unless(is_kept);
  Dims batch, rows, inner, columns;
  for (const int64_t label : a.labels)
    (!b.has(label) ? rows : needed(label) ? batch : inner).push_back(label);
  for (const int64_t label : b.labels) {
    if (!a.has(label)) columns.push_back(label);
  }
  const auto joined = [](Dims labels, const Dims& more, const Dims& last) {
    labels.insert(labels.end(), more.begin(), more.end());
    labels.insert(labels.end(), last.begin(), last.end());
    return labels;
  };
  const auto sizes_of = [&](const Dims& labels) {
    Dims sizes;
    for (const int64_t label : labels)
      sizes.push_back(detail::broadcast_sizes(a.size_of(label), b.size_of(label))[0]);
    return sizes;
  };
  const auto matrices = [&](const Labelled& x, const Dims& down, const Dims& across) {
    const Dims order = joined(batch, down, across);
    return opferry::reshape(opferry::expand(x.in_order(order), sizes_of(order)),
                            {detail::product(sizes_of(batch)), detail::product(sizes_of(down)),
                             detail::product(sizes_of(across))});
  };
  const Tensor left = matrices(a, rows, inner);
  const Tensor right = matrices(b, inner, columns);
  const Tensor product = inner.empty() ? opferry::mul(left, right) : opferry::bmm(left, right);
  const Dims labels = joined(batch, rows, columns);
  return {opferry::reshape(product, sizes_of(labels)), labels};
}

}  // namespace detail

/// Without `->`, the result has the ellipsis and then the letters that occur once, in order.
inline Tensor einsum(std::string_view equation, TensorList tensors) {
  std::string text(equation);
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  const size_t arrow = text.find("->");
  auto operands = detail::label_operands(std::string_view(text).substr(0, arrow), tensors);
  std::map<int64_t, int> uses;
  for (detail::Labelled& operand : operands) {
    for (const int64_t label : operand.labels) ++uses[label];
    operand.merge_repeats();
  }
  detail::Labelled output;
  if (arrow == std::string::npos) {
    for (const auto& [label, count] : uses) {
      if (label < 0 || count == 1) output.labels.push_back(label);
    }
  } else {
    output.labels =
        detail::parse_labels(text.substr(arrow + 2), uses.empty() ? 0 : -uses.begin()->first);
  }
  for (const int64_t label : output.labels) {
    OPFERRY_CHECK(uses.erase(label) == 1,
                  "einsum() got a result subscript that is new or repeated in ", equation);
  }
  detail::Labelled result = operands[0];
  for (auto next = operands.begin() + 1; next != operands.end(); ++next) {
    result = detail::contract(result, *next, [&](int64_t label) {
      return output.has(label) || std::any_of(next + 1, operands.end(),
                                              [&](const auto& later) { return later.has(label); });
    });
  }
  result.sum_unless([&](int64_t label) { return output.has(label); }, true);
  return result.in_order(output.labels);
}

inline Tensor tensordot(const Tensor& self, const Tensor& other, IntArrayRef dims,
                        IntArrayRef other_dims) {
  OPFERRY_CHECK(dims.size() == other_dims.size(), "tensordot() cannot pair the dimensions ", dims,
                " and ", other_dims);
  detail::require_same_dtype(self, other, "tensordot");
  const DataType dtype = opferry::dtype(self);
  const DataType wide = opferry::isIntegralType(dtype) ? kLong : dtype;
  // Unpaired dimensions get labels from 0, and paired ones negative labels.
  detail::Labelled a{opferry::to(self, wide), {}};
  detail::Labelled b{opferry::to(other, wide), {}};
  for (int64_t label = 0; label < opferry::dim(self) + opferry::dim(other); ++label) {
    (label < opferry::dim(self) ? a : b).labels.push_back(label);
  }
  for (size_t i = 0; i < dims.size(); ++i) {
    int64_t& left = a.labels[detail::wrap_dim(dims[i], opferry::dim(self), false)];
    int64_t& right = b.labels[detail::wrap_dim(other_dims[i], opferry::dim(other), false)];
    OPFERRY_CHECK(left >= 0 && right >= 0, "tensordot() got a dimension twice");
    left = right = -1 - static_cast<int64_t>(i);
  }
  const auto is_unpaired = [](int64_t label) { return label >= 0; };
  return opferry::contiguous(opferry::to(detail::contract(a, b, is_unpaired).tensor, dtype));
}

}  // namespace opferry
