// Operators that do almost nothing, so that a call's time is the dispatcher's.

#include <ATen/ATen.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

static int64_t rows(const at::Tensor& x, int64_t factor) { return x.size(0) * factor; }

static at::Tensor blank(const at::Tensor& x, const at::Tensor& weight, double) {
  return at::empty({x.size(0), weight.size(0)}, x.options());
}

// Calls `rows` that many times from C++.
static int64_t repeat(const at::Tensor& x, int64_t count) {
  static const auto op =
      c10::Dispatcher::singleton().findSchemaOrThrow("timed::rows", "").typed<decltype(rows)>();
  int64_t total = 0;
  for (int64_t i = 0; i < count; ++i) total += op.call(x, 1);
  return total;
}

TORCH_LIBRARY(timed, m) {
  m.def("rows(Tensor x, int factor=1) -> int");
  m.def("blank(Tensor x, Tensor weight, float epsilon) -> Tensor");
  m.def("repeat", repeat);
}

TORCH_LIBRARY_IMPL(timed, CPU, m) {
  m.impl("rows", rows);
  m.impl("blank", blank);
}
