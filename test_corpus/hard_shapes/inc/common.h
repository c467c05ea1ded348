#pragma once

#include <torch/extension.h>

#include "cycle.h"

// Every case takes a 3 x 4 float tensor and a 4 x 3 integer one, and is registered by its name.
using Case = std::vector<double> (*)(torch::Tensor, torch::Tensor);
std::map<std::string, Case>& cases();

#define CASE(name)                                                \
  static std::vector<double> name(torch::Tensor, torch::Tensor);  \
  static const bool name##_added = (cases()[#name] = name, true); \
  static std::vector<double> name(torch::Tensor x, torch::Tensor n)

template <class... Numbers>
std::vector<double> numbers(Numbers... values) {
  return {static_cast<double>(values)...};
}

inline std::vector<double> elements(const torch::Tensor& t) {
  const auto flat = t.to(torch::kDouble).contiguous();
  return {flat.data_ptr<double>(), flat.data_ptr<double>() + flat.numel()};
}

// Has a tensor's member names, and must keep its own meaning of them.
struct Box {
  int size(int dim) const { return 100 + dim; }
  int dim() const { return 77; }
  int device() const { return 5; }
  int operator[](int i) const { return i * 2; }
};
