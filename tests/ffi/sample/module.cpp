// A PyTorch extension with every kind of parameter, result and error that the target converts.
#include <torch/extension.h>

namespace py = pybind11;
using namespace py::literals;
using torch::Tensor;

void bind_streams(py::module_ m);

Tensor affine(const Tensor& x, double scale, const std::optional<Tensor>& shift, bool negate) {
  TORCH_CHECK(x.dim() == 2, "x must be a matrix, but has ", x.dim(), " dimensions");
  Tensor y = torch::empty_like(x);
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "affine", [&] {
    const auto from = x.accessor<scalar_t, 2>();
    auto to = y.accessor<scalar_t, 2>();
    for (int64_t i = 0; i < x.size(0); ++i) {
      for (int64_t j = 0; j < x.size(1); ++j) to[i][j] = from[i][j] * (negate ? -scale : scale);
    }
  });
  return shift ? y.add_(*shift) : y;
}

void fail(const std::string& kind) {
  TORCH_CHECK(kind != "check", "100% checked");
  TORCH_CHECK_VALUE(kind != "value", "a value");
  TORCH_CHECK_TYPE(kind != "type", "a type");
  TORCH_CHECK_INDEX(kind != "index", "an index");
  TORCH_CHECK_NOT_IMPLEMENTED(kind != "missing", "not yet");
  if (kind == "invalid") throw std::invalid_argument("invalid");
  if (kind == "range") throw std::out_of_range("range");
  if (kind == "overflow") throw std::overflow_error("overflow");
  if (kind == "memory") throw std::bad_alloc();
  if (kind == "python") throw py::value_error("from pybind11");
  throw std::logic_error("logic");
}

std::string kind_of(double) { return "real"; }
std::string kind_of(int64_t) { return "integer"; }

Tensor& remembered() {
  static auto& tensor = *new Tensor;
  return tensor;
}

void bind_values(py::module& m) {
  m.def("small", [](int8_t number) { return number; });
  m.def("unsigned64", [](uint64_t number) { return number; });
  m.def("real", [](float number) { return number; });
  m.def("exact_real", [](double number) { return number; }, "number"_a.noconvert());
  m.def("flag", [](bool flag) { return flag; });
  m.def("text", [](const char* text) { return std::string(text) + "!"; }, "text"_a = "none");
  m.def("scalar", [](const at::Scalar& number) { return number; });
  m.def("sizes", [](at::IntArrayRef sizes) { return sizes.vec(); });
  m.def("shape", [](const Tensor& x) { return x.sizes(); });
  m.def("swap", [](std::pair<int, std::string> p) { return std::make_tuple(p.second, p.first); });
  m.def("three", [](std::array<double, 3> values) { return values; });
  m.def("nested", [](std::vector<std::optional<std::vector<int>>> lists) { return lists; });
  m.def("dtype", [](const Tensor& x) { return x.scalar_type(); });
  m.def("device", [](const Tensor& x) { return x.device(); });
  m.def("nothing", [] { return Tensor(); });
  m.def("kind_of", py::overload_cast<double>(kind_of));
  m.def("kind_of", py::overload_cast<int64_t>(kind_of));
  m.def("kind_of", [](const Tensor&) { return "tensor"; });
}

void bind_aliases(py::module& m) {
  m.def("same", [](Tensor x) { return x; });
  m.def("is_same", [](const Tensor& a, const Tensor& b) { return a.is_same(b); });
  m.def("reassign", [](Tensor& x, std::optional<Tensor>& y, const Tensor& z) {
    const Tensor given = x;
    x = y.value_or(z).clone();
    y = y ? std::nullopt : std::optional(given.flatten());
    return std::make_tuple(given, x, y, z);
  });
  m.def("rows", [](const Tensor& x) { return x.unbind(0); });
  m.def("reversed", [](std::vector<Tensor> all) { return std::vector(all.rbegin(), all.rend()); });
  m.def("remember", [](const std::optional<Tensor>& x) { remembered() = x.value_or(Tensor()); });
  m.def("remember_copy", [](const Tensor& x) { remembered() = x.clone(); });
  m.def("recall", [](const Tensor&) -> const Tensor& { return remembered(); });
  m.def("grow_remembered", [] { remembered().resize_({1 << 16}).fill_(-1); });
  m.def("resize", [](Tensor x, at::IntArrayRef sizes) { return x.resize_(sizes); });
}

void bind_operators(py::module m) {
  m.def("contiguous", [](const Tensor& x) { return x.contiguous(); });
  m.def("clone", [](const Tensor& x) { return x.clone(); });
  m.def("zeros_like", [](const Tensor& x) { return torch::zeros_like(x); });
  m.def("ones", [](int64_t count, at::Device device) { return torch::ones({count}, device); });
  m.def("cast", [](const Tensor& x, at::ScalarType dtype) { return x.to(dtype); });
  m.def("move", [](const Tensor& x, at::Device device) { return x.to(device); });
  m.def("item", [](const Tensor& x) { return x.item(); });
  m.def("fill_", [](Tensor x, const at::Scalar& value) { x.fill_(value); });
  m.def("copy_", [](Tensor x, const Tensor& source) { x.copy_(source); });
  m.def("add_", [](Tensor x, const Tensor& y, const at::Scalar& alpha) { x.add_(y, alpha); });
  m.def("add_", [](Tensor x, const at::Scalar& y, const at::Scalar& alpha) { x.add_(y, alpha); });
  m.def("sum", [](const Tensor& x, at::IntArrayRef dims, bool keep) { return x.sum(dims, keep); });
  m.def("ends", [](const Tensor& lengths) { return (lengths + 1).cumsum(0); });
  m.def("pad", [](const Tensor& x, at::IntArrayRef pad) { return at::constant_pad_nd(x, pad, 3); });
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.doc() = "A sample.";
  m.attr("LIMIT") = 7;
  m.def("affine", &affine, "Scales and shifts.", py::arg("x"), py::arg("scale") = 2,
        py::arg("shift") = py::none(), py::kw_only(), py::arg("negate") = false);
  m.def("fail", &fail);
  m.def("is_deterministic", [] { return at::globalContext().deterministicAlgorithms(); });
  m.def(
      "wait_for_flag",
      [](Tensor flags) {
        volatile int* flag = flags.data_ptr<int>();
        flag[0] = 1;
        for (int i = 0; i < 10000 && flag[1] == 0; ++i) {
          std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        return flag[1] != 0;
      },
      py::call_guard<py::gil_scoped_release>());
  bind_values(m);
  bind_aliases(m);
  bind_operators(m.def_submodule("ops", "Operators."));
#ifdef WITH_STREAMS
  bind_streams(m.def_submodule("streams"));
#endif
}
