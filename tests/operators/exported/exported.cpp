// Operators and functions with each kind of argument, result and side effect that a twin meets.

#include <torch/extension.h>

#include <cstdlib>

using torch::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

static Tensor copy_of(const Tensor& x) { return x.clone(torch::MemoryFormat::Contiguous); }

static Tensor affine(const Tensor& x, const std::optional<Tensor>& shift, double factor) {
  Tensor y = copy_of(x);
  float* values = y.data_ptr<float>();
  for (int64_t i = 0; i < y.numel(); ++i)
    values[i] = values[i] * factor + (shift ? shift->data_ptr<float>()[i % shift->numel()] : 0);
  return y;
}

struct Affine : torch::autograd::Function<Affine> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const std::optional<Tensor>& shift,
                        double factor) {
    ctx->saved_data["factor"] = factor;
    ctx->saved_data["shifts"] = shift.has_value();
    const at::AutoDispatchBelowADInplaceOrView below;
    return c10::Dispatcher::singleton()
        .findSchemaOrThrow("exported::affine", "")
        .typed<decltype(affine)>()
        .call(x, shift, factor);
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& grads) {
    const Tensor to_shift = ctx->saved_data["shifts"].toBool() ? grads[0] : Tensor();
    return {affine(grads[0], std::nullopt, ctx->saved_data["factor"].toDouble()), to_shift, {}};
  }
};

// The rows whose first value is below `limit`, and their numbers.
static std::tuple<Tensor, Tensor> rows_below(const Tensor& x, double limit) {
  const auto rows = x.accessor<float, 2>();
  std::vector<int64_t> kept;
  for (int64_t i = 0; i < x.size(0); ++i) {
    if (rows[i][0] < limit) kept.push_back(i);
  }
  const auto count = static_cast<int64_t>(kept.size());
  Tensor values = torch::empty({count, x.size(1)}, x.options());
  Tensor numbers = torch::empty({count}, torch::kLong);
  for (int64_t i = 0; i < count; ++i) {
    values.select(0, i).copy_(x.select(0, kept[i]));
    numbers.data_ptr<int64_t>()[i] = kept[i];
  }
  return {values, numbers};
}

static void double_into(const Tensor& x, Tensor out) { out.copy_(affine(x, std::nullopt, 2)); }

static bool starts_with_seven(const Tensor& x) { return x.data_ptr<float>()[0] == 7; }

// No sample data gets past its check.
static Tensor picky(const Tensor& x) {
  TORCH_CHECK(starts_with_seven(x), "x must start with 7");
  return copy_of(x.narrow(1, 0, 2));
}

static Tensor noise(const Tensor& like) {
  Tensor y = copy_of(like);
  for (int64_t i = 0; i < y.numel(); ++i) y.data_ptr<float>()[i] = std::rand();
  return y;
}

struct Noisy : torch::autograd::Function<Noisy> {
  static Tensor forward(AutogradContext*, const Tensor& x) { return noise(x); }
  static variable_list backward(AutogradContext*, const variable_list& grads) { return grads; }
};

static Tensor mixed(at::TensorList tensors, at::IntArrayRef sizes, const std::string& text,
                    bool flag, at::ScalarType dtype, const at::Scalar& number, int64_t wide) {
  const std::vector<double> facts = {
      static_cast<double>(tensors.size()), tensors.back().data_ptr<float>()[0],
      static_cast<double>(sizes.back()),   static_cast<double>(text == "a \"b\\ c"),
      static_cast<double>(flag),           number.toDouble(),
      static_cast<double>(wide >> 40)};
  Tensor y = torch::empty({7}, torch::kDouble);
  std::copy(facts.begin(), facts.end(), y.data_ptr<double>());
  return y.to(dtype);
}

TORCH_LIBRARY(exported, m) {
  m.def("affine(Tensor x, Tensor? shift=None, float factor=1.0) -> Tensor");
  m.def("rows_below(Tensor x, float limit) -> (Tensor, Tensor)");
  m.def("double_into(Tensor x, Tensor(a!) out) -> ()", double_into);
  m.def("picky(Tensor x) -> Tensor");
  m.def("picky_with_meta(Tensor x) -> Tensor");
  m.def("mixed", mixed);
  m.def("noisy", [](const Tensor& x) { return Noisy::apply(x); });
  m.def("in_python(Tensor x) -> Tensor");
  m.def("calls_python", [](const Tensor& x) {
    const auto other = c10::Dispatcher::singleton().findSchemaOrThrow("exported::in_python", "");
    return other.typed<Tensor(const Tensor&)>().call(x);
  });
}

TORCH_LIBRARY_IMPL(exported, CPU, m) {
  m.impl("affine", affine);
  m.impl("rows_below", rows_below);
  m.impl("picky", picky);
  m.impl("picky_with_meta", picky);
}

TORCH_LIBRARY_IMPL(exported, Autograd, m) {
  m.impl("affine", [](const Tensor& x, const std::optional<Tensor>& shift, double factor) {
    return Affine::apply(x, shift, factor);
  });
}

TORCH_LIBRARY_IMPL(exported, Meta, m) {
  m.impl("picky_with_meta",
         [](const Tensor& x) { return torch::empty({x.size(0), 2}, x.options()); });
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("affine", affine, py::arg("x"), py::arg("shift") = py::none(), py::arg("factor") = 3.0);
  m.def("affine", [](const Tensor& x, int64_t rows) { return copy_of(x.narrow(0, 0, rows)); });
  m.def("rows_below", rows_below, py::call_guard<py::gil_scoped_release>());
  m.def("double_into", double_into, py::arg("x"), py::arg("out"));
  m.def("picky", picky);
  m.def("noise", noise);
  m.def("draw", [](int64_t count) { return noise(torch::empty({count})); });
  m.def("version", [] { return 7; });
  m.def("count", [](const Tensor& x) { return x.numel(); });
  m.def("crash", [](const Tensor&) -> Tensor { std::abort(); });
  m.def("views", [](const Tensor& x) { return std::vector<Tensor>{x, Tensor(), x.t()}; });
  m.def("blocks", [](const Tensor& x) { return torch::ones({(x.size(0) + 31) / 32}); });
  m.def("by_name", [](const Tensor& x, const std::map<std::string, int>&) { return x; });
  m.def("rank_varies", [](const Tensor& x) { return x.size(0) == 3 ? x.select(0, 0) : x; });
  m.def("sly_size", [](const Tensor& x) { return torch::ones({starts_with_seven(x) ? 3 : 2}); });
  m.def("sly_write", [](Tensor x) {
    if (starts_with_seven(x)) x.zero_();
    return copy_of(x);
  });
  m.def_submodule("inner").def("copy_of", copy_of);
}
