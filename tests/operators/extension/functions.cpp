// Autograd functions, one for each rule that PyTorch has for them.

#include <ATen/autocast_mode.h>
#include <torch/csrc/jit/python/pybind.h>
#include <torch/extension.h>

using torch::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::Function;
using torch::autograd::variable_list;

struct Affine : Function<Affine> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, double scale, const Tensor& weight,
                        const std::optional<Tensor>& bias) {
    ctx->save_for_backward({x, weight, bias.value_or(Tensor())});
    ctx->saved_data["scale"] = scale;
    const Tensor product = x * weight * scale;
    return bias ? product + *bias : product;
  }

  // The gradients have the shape and dtype of the result, not those of the inputs.
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    const variable_list saved = ctx->get_saved_variables();
    const Tensor scaled = grads[0] * ctx->saved_data["scale"].toDouble();
    return {ctx->needs_input_grad(0) ? scaled * saved[1] : Tensor(), Tensor(),
            torch::autograd::any_variable_requires_grad({saved[1]}) ? scaled * saved[0] : Tensor(),
            saved[2].defined() ? grads[0] : Tensor()};
  }
};

struct Outputs : Function<Outputs> {
  static variable_list forward(AutogradContext* ctx, const Tensor& x, bool materialize) {
    ctx->set_materialize_grads(materialize);
    const Tensor marked = x * 5;
    ctx->mark_non_differentiable({marked});
    return {x * 2, x.to(torch::kLong), marked, x};
  }

  // Each absent gradient shows in a digit of its own.
  static variable_list backward(AutogradContext*, variable_list grads) {
    Tensor total = torch::zeros({2, 3});
    double digit = 10;
    for (const Tensor& grad : grads) {
      total = grad.defined() ? total + grad : total + digit;
      digit *= 10;
    }
    return {total, Tensor()};
  }
};

struct Accumulate : Function<Accumulate> {
  static Tensor forward(AutogradContext* ctx, Tensor out, const Tensor& x) {
    out.mul_(3).add_(x);
    ctx->mark_dirty({out});
    return out;
  }
  static variable_list backward(AutogradContext*, variable_list grads) {
    return {grads[0] * 3, grads[0]};
  }
};

struct Sum : Function<Sum> {
  static Tensor forward(AutogradContext* ctx, at::TensorList terms, std::string answer) {
    ctx->saved_data["answer"] = answer;
    return terms[0] + terms[1];
  }

  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    const std::string answer = ctx->saved_data["answer"].toStringRef();
    const Tensor& grad = grads[0];
    if (answer == "second only") return {Tensor(), grad, Tensor()};
    if (answer == "spare") return {grad, grad, Tensor(), Tensor()};
    if (answer == "too few") return {grad};
    if (answer == "for the string") return {grad, grad, grad};
    if (answer == "wrong shape") return {grad.t(), grad, Tensor()};
    return {grad, grad, Tensor()};
  }
};

struct Exp : Function<Exp> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x) {
    // Gradients are off in here, so the inner function must record none.
    const Tensor inner = Affine::apply(x, 1.0, torch::ones({1}), std::optional<Tensor>());
    TORCH_CHECK(!inner.requires_grad() && !at::GradMode::is_enabled());
    const Tensor result = inner.exp();
    ctx->save_for_backward({result});
    return result;
  }
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    return {grads[0] * ctx->get_saved_variables()[0]};
  }
};

static Tensor rearranged(const Tensor& x) { return x.t().contiguous().view({1, -1}); }

static Tensor around(const Tensor& x) {
  const Tensor rows = rearranged(x).expand({2, 6}).to(torch::kDouble).narrow(1, 1, 4);
  return Exp::apply(rows).permute({1, 0}).select(1, 0).unsqueeze(0).clone();
}

// An operator in the manner of torchvision: a kernel for each device, and others above them.
static Tensor scale(const Tensor& x, double factor) {
  static const auto op =
      c10::Dispatcher::singleton().findSchemaOrThrow("layered::scale", "").typed<decltype(scale)>();
  return op.call(x, factor);
}

struct Scale : Function<Scale> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, double factor) {
    ctx->saved_data["factor"] = factor;
    const at::AutoDispatchBelowADInplaceOrView guard;
    return scale(x, factor);
  }
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    return {scale(grads[0], ctx->saved_data["factor"].toDouble()), Tensor()};
  }
};

TORCH_LIBRARY_FRAGMENT(layered, m) {
  m.def("scale(Tensor x, float factor=2.5) -> Tensor");
  m.def("exp", [](const Tensor& x) { return Exp::apply(x); });
  m.def("accumulate", [](const Tensor& out, const Tensor& x) { return Accumulate::apply(out, x); });
}

TORCH_LIBRARY_IMPL(layered, CPU, m) {
  m.impl("scale", [](const Tensor& x, double factor) { return x * factor; });
}

TORCH_LIBRARY_IMPL(layered, Autograd, m) {
  m.impl("scale", [](const Tensor& x, double factor) { return Scale::apply(x, factor); });
}

TORCH_LIBRARY_IMPL(layered, AutocastCPU, m) {
  m.impl("scale", [](const Tensor& x, double factor) {
    const c10::impl::ExcludeDispatchKeyGuard guard(c10::DispatchKey::AutocastCPU);
    const auto dtype = at::autocast::get_autocast_dtype(at::kCPU);
    return scale(at::autocast::cached_cast(dtype, x, at::kCPU), factor);
  });
}

#include "classes.inc"
#include "schemas.inc"

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def(
      "affine",
      [](const Tensor& x, double k, const Tensor& weight, const std::optional<Tensor>& bias) {
        return Affine::apply(x, k, weight, bias);
      },
      py::arg("x"), py::arg("scale"), py::arg("weight"), py::arg("bias") = py::none());
  m.def("outputs",
        [](const Tensor& x, bool materialize) { return Outputs::apply(x, materialize); });
  m.def("accumulate", [](const Tensor& out, const Tensor& x) { return Accumulate::apply(out, x); });
  m.def("sum", [](const std::vector<Tensor>& terms, const std::string& answer) {
    return Sum::apply(at::TensorList(terms), answer);
  });
  m.def("guarded", [](const Tensor& x) {
    const torch::NoGradGuard guard;
    return Exp::apply(x);
  });
  m.def("around", &around, py::call_guard<py::gil_scoped_release>());
  m.def("scale", &scale);
  m.def("touch", [](const Tensor& x) { torch::autograd::impl::bump_version(x.view(-1)); });
  m.def("require", [](const Tensor& x, bool required) { x.requires_grad_(required); });
  m.def("parameter", [] { return torch::ones({3}).set_requires_grad(true); });
  bind_classes(m);

  struct Total {
    Tensor sum;
  };
  py::class_<Total>(m, "Total", py::module_local())
      .def(py::init<Tensor>(), py::arg("start"))
      .def("add", [](Total& total, const Tensor& x) { total.sum = total.sum + x.detach(); })
      .def_readonly("sum", &Total::sum);
}
