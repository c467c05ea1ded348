"""C++ that may rely on PyTorch recording its calls is reported. A comment ends each such line."""

from support import convert

SOURCE = """\
#include <torch/extension.h>
using namespace torch;
using namespace torch::autograd;
void kernel(float*);
Tensor elsewhere(Tensor);

Tensor plain(Tensor x) { return sigmoid(x); }  // caveat
Tensor once(Tensor x) {
  auto y = x * 2;
  return y.exp();  // caveat
}
std::tuple<Tensor, int> listed(std::vector<Tensor> all) { return {all[0].t(), 1}; }  // caveat
Tensor maybe(std::optional<Tensor> x) { auto [a, b] = x->max(0); return a; }  // caveat
Tensor pushed(Tensor x) {
  std::vector<Tensor> parts;
  parts.push_back(x);
  return cat(parts);  // caveat
}
Tensor through_view(Tensor x) {
  auto out = at::zeros({2, 3});
  auto row = out.select(0, 1);
  row.copy_(x);  // caveat
  return out;
}
void in_place(Tensor out, Tensor x) { out += x; }  // caveat
Tensor unknown(Tensor x) { return elsewhere(x.contiguous()); }  // caveat
template <class T> T generic(T x) { return x.clone(); }  // caveat
Tensor instance(Tensor x) { return generic(x); }
void bind(py::module& m) { m.def("f", [](Tensor x) { return x + 1; }); }  // caveat

Tensor launch(Tensor x) {
  auto input = x.contiguous();
  auto out = at::empty_like(input);
  kernel(input.data_ptr<float>());
  return out.view({-1}) * 2;
}
Tensor by_kernel(Tensor x) { return launch(x.t()); }
Tensor cut(Tensor x) { return x.detach() * (x > 0) + x.argmax() + at::ones({1}).type_as(x); }
Tensor index(Tensor x) { return (x * 2).to(kLong) + x.toType(at::ScalarType::Int); }
Tensor mask(Tensor x) { return x.to(x.options().dtype(kBool).device(kCPU)) * x.to(kCPU, kByte); }
Tensor wider(Tensor x) { return x.to(x.options().dtype(kInt).dtype(kDouble)); }  // caveat
Tensor either(Tensor x, bool whole) { return x.to(whole ? kLong : kFloat); }  // caveat
Tensor guarded(Tensor x) { NoGradGuard guard; return x * 2; }
double number(Tensor x) { return x.sum().item<double>(); }
Tensor helper(Tensor x) { return x * 2; }

struct Twice : Function<Twice> {
  static Tensor forward(AutogradContext*, Tensor x) { return helper(x) + 0; }
  static variable_list backward(AutogradContext*, variable_list g) { return {g[0] * 2}; }
};
Tensor served(Tensor x) { return Twice::apply(x.contiguous()).view({-1}); }
Tensor before(Tensor x) { return Twice::apply(x.exp()); }  // unsupported
Tensor after(Tensor x) { return served(x) * 2; }  // unsupported
Tensor prepare(Tensor x) { return x.sigmoid(); }  // unsupported
Tensor prepared(Tensor x) { return Twice::apply(prepare(x)); }
Tensor beside(Tensor x) { return Twice::apply(x.detach().exp()); }
"""


def test_each_function_that_may_need_a_graph_is_reported(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.cpp").write_text(SOURCE)
    conversion = convert(tmp_path / "in", tmp_path / "out", status=1)
    lines = SOURCE.splitlines()
    found = [f for f in conversion.findings() if f["code"] == "implicit-autograd"]
    assert [(lines[f["line"] - 1], f["status"]) for f in found] == [
        (line, line.partition("// ")[2]) for line in lines if "// " in line
    ]
    assert len(conversion.findings("unsupported", "unanalysed")) == SOURCE.count("// unsupported")
    served = "opferry::recorded::view(Twice::apply(opferry::recorded::contiguous(x)), {-1})"
    assert served in (conversion.output / "a.cpp").read_text()
