// y[t] = decay * y[t - 1] + x[t] along each row, with a decay for each channel.

#include <torch/autograd.h>
#include <torch/library.h>
#include <torch/types.h>

using torch::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// x is [batch, time, channel].
static Tensor scan(const Tensor& x, const Tensor& decay) {
  TORCH_CHECK(x.dim() == 3 && decay.dim() == 1 && decay.size(0) == x.size(2),
              "x must be [batch, time, channel], and decay [channel]");
  Tensor y = x.clone();
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "scan", [&] {
    const auto factor = decay.accessor<scalar_t, 1>();
    auto out = y.accessor<scalar_t, 3>();
    for (int64_t b = 0; b < x.size(0); ++b) {
      for (int64_t t = 1; t < x.size(1); ++t) {
        for (int64_t c = 0; c < x.size(2); ++c) out[b][t][c] += factor[c] * out[b][t - 1][c];
      }
    }
  });
  return y;
}

struct Smooth : torch::autograd::Function<Smooth> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& decay) {
    Tensor y = scan(x, decay);
    ctx->save_for_backward({y, decay});
    return y;
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& grads) {
    const variable_list saved = ctx->get_saved_variables();
    const Tensor grad_x = scan(grads[0].flip({1}), saved[1]).flip({1});
    return {grad_x, (grad_x.slice(1, 1) * saved[0].slice(1, 0, -1)).sum(0).sum(0)};
  }
};

TORCH_LIBRARY(smoothing, m) {
  m.def("smooth(Tensor x, Tensor decay) -> Tensor",
        [](const Tensor& x, const Tensor& decay) { return Smooth::apply(x, decay); });
}
