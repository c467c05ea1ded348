struct Holder {
  explicit Holder(const torch::Tensor& t) : rows(t.transpose(0, 1).size(0)) {}
  int64_t rows;
};

static int calls = 0;
static torch::Tensor counted(torch::Tensor t) { return ++calls, t; }

CASE(nested_calls) { return elements(torch::ones({x.size(0), n.view({-1}).size(0)}, x.options())); }

CASE(evaluated_once) {
  std::vector<torch::Tensor> all = {x, n};
  int i = 0;
  calls = 0;
  const auto size = all[i++].size(-1);
  const auto made = torch::empty({2}, counted(n).options());
  return numbers(size, i, calls, made.element_size());
}

CASE(receiver_before_arguments) {
  std::vector<torch::Tensor> all = {x, n};
  int i = 0;
  const auto size = all[i++].size(i);
  x.add_(1).add_(x.sum());
  return numbers(size, x[0][0].item<float>());
}

CASE(right_side_before_left) {
  int i = 0;
  n[i++] = n[i++];
  return elements(n);
}

CASE(in_the_middle_of_an_expression) {
  return numbers(x.defined() && x.transpose(0, 1).size(0) == 4, Holder(x).rows);
}

CASE(written_through_views) {
  x[0] = 1;
  x.select(0, 1) += n.t()[0];
  x.narrow(0, 2, 1).copy_(n.t()[1]);
  return elements(x);
}

CASE(precedence) {
  const torch::Tensor* p = &n;
  const bool c = x.numel() > 0;
  return numbers((c ? x : n).size(0), (*p).dim(), p->size(1), !x.is_cuda() == c, -x.size(0),
                 (-(x + 1) * 2 - x / 4).sum().item<float>());
}

CASE(tokens_would_fuse) {
  // clang-format off
  return numbers([&] { return(x).size(0); }(), 24/(&x)->size(1));
  // clang-format on
}

CASE(comments_inside) {
  return elements(torch::ones({2 /* rows */, 4},  // why
                              x.options())        // first
                      .cumsum(/* dim */ 1)        // second
                      .t());
}

CASE(default_dtypes) {
  return numbers(torch::arange(5).element_size(), x.to(torch::kInt).sum().element_size(),
                 (n / 2).is_floating_point());
}

CASE(default_device) {
  float host[2] = {1, 2};
  return numbers(torch::from_blob(host, {2}).is_cpu(), torch::zeros({2}).is_cpu());
}

CASE(version_test) {
#if TORCH_VERSION_MAJOR > 2 || (TORCH_VERSION_MAJOR == 2 && TORCH_VERSION_MINOR >= 1)
  return numbers(x.size(0));
#else
  return numbers(THFloatTensor_size(torch::removed_long_ago(x)));
#endif
}

CASE(inactive_branches) {
#ifdef LATE
  torch::Tensor out = n / 2 + leading(x) + leading(Box());
#elif defined(_WIN32)
#include <windows.h>
#else
  torch::Tensor out = x.t();
#endif
#if 0
  torch::not_even_code(
#endif
  return elements(out);
}
