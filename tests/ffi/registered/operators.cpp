// Operators with every form of schema and registration that the target converts.
#include <torch/all.h>
#include <torch/library.h>

// The original and the port have different names, and so both fit in one process.
#define LIBRARY(name, m) TORCH_LIBRARY(name, m)
#define FRAGMENT(name, m) TORCH_LIBRARY_FRAGMENT(name, m)
#define KERNELS(name, key, m) TORCH_LIBRARY_IMPL(name, key, m)

namespace {

using at::Tensor;

Tensor shifted(const Tensor& x, double by, const std::optional<Tensor>& more, bool negate) {
  const Tensor sum = more ? x + by + *more : x + by;
  return negate ? -sum : sum;
}

std::tuple<Tensor, int64_t> offsets(const Tensor& lengths) {
  TORCH_CHECK_VALUE((lengths >= 0).all().item<bool>(), "a length is negative");
  Tensor starts = at::zeros({lengths.numel() + 1}, lengths.options());
  starts.slice(0, 1).copy_(lengths.cumsum(0));
  return {starts, lengths.max().item<int64_t>()};
}

Tensor& scale_(Tensor& x, const at::Scalar& by) { return x.mul_(by); }

std::string describe(at::IntArrayRef window, std::optional<at::IntArrayRef> sizes,
                     std::string_view text, double limit, const c10::List<bool>& flags) {
  return c10::str(window, sizes.value_or(window), text, limit, flags.size());
}

std::vector<Tensor> present(const c10::List<std::optional<Tensor>>& some, at::TensorList rest) {
  std::vector<Tensor> all = rest.vec();
  for (const std::optional<Tensor>& each : some.vec()) {
    if (each) all.push_back(*each);
  }
  return all;
}

Tensor ones(int64_t count, std::optional<at::ScalarType> dtype, std::optional<at::Device> device) {
  return at::ones({count}, at::dtype(dtype.value_or(at::kFloat)).device(device));
}

}  // namespace

// Before their schemas, as when they are in another file.
KERNELS(TORCH_EXTENSION_NAME, CPU, m) {
  m.impl("shifted", &shifted);
  m.impl("offsets", TORCH_FN(offsets));
  m.impl("scale_", scale_);
  m.impl("fill", [](const Tensor& x, Tensor& out) { out.copy_(x); });
  m.impl("present", present);
  m.impl("backend", [](at::TensorList) -> std::string { return "cpu"; });
  m.impl("from_python", [](const Tensor& x, int64_t by) { return x * by; });
}

KERNELS(TORCH_EXTENSION_NAME, CUDA, m) {
  m.impl("backend", [](at::TensorList) -> std::string { return "cuda"; });
}

LIBRARY(TORCH_EXTENSION_NAME, m) {
  m.def("shifted(Tensor x, float by=1.5, Tensor? more=None, *, bool negate=False) -> Tensor");
  m.def("offsets(Tensor lengths) -> (Tensor starts, int longest)");
  m.def("scale_(Tensor(a!) x, Scalar by=2) -> Tensor(a!)");
  m.def("fill(Tensor x, Tensor! out) -> ()");
  m.def("present(Tensor?[] some, Tensor[] rest) -> Tensor[]");
  m.def("backend(Tensor[] all) -> str");
  m.def("gpu_only(Tensor x) -> int");
  m.impl("gpu_only", torch::kCUDA, [](const Tensor& x) { return x.numel(); });
}

FRAGMENT(TORCH_EXTENSION_NAME, m) {
  m.def(
      "describe(int[2] window=3, int[]? sizes=None, str text=\"a, (b\", float limit=-1e-3, "
      "bool[] flags=[True, False]) -> str",
      &describe);
  m.def("ones(SymInt count, ScalarType? dtype=long, Device? device=None) -> Tensor", &ones);
  m.def("inferred", [](const Tensor& x, std::vector<int64_t> sizes, std::optional<double> by) {
    return std::make_tuple(x.reshape(sizes) * by.value_or(1), true);
  });
  m.def("laid_out(Tensor x, MemoryFormat format=contiguous_format, Layout? layout=None) -> Tensor",
        [](const Tensor& x, at::MemoryFormat format, std::optional<at::Layout>) {
          return x.clone(format);
        });
  m.def("seeded(Generator? generator=None) -> bool",
        [](std::optional<at::Generator> generator) { return generator.has_value(); });
  m.def("kind.number(int value) -> str", [](int64_t) -> std::string { return "number"; });
  m.def("kind.text(str value) -> str", [](std::string text) {
    TORCH_CHECK_TYPE(!text.empty(), "no text");
    return text;
  });
}
