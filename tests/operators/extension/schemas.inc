// Operators, one for each kind of argument, result and registration.

static std::string describe(int64_t n, double x, bool flag, at::IntArrayRef pair,
                            std::string_view mode, std::optional<int64_t> limit,
                            at::OptionalIntArrayRef dims, const at::Scalar& value) {
  return c10::str(n, '|', x, '|', flag, '|', pair, '|', mode, '|', limit.value_or(-7), '|',
                  dims.has_value() ? dims.value().size() : 9, '|', value.isFloatingPoint());
}

static Tensor& fill(Tensor& out, double value) { return out.fill_(value); }

static std::tuple<std::vector<int64_t>, Tensor, std::vector<Tensor>> inspect(
    const Tensor& x, at::TensorList more, const c10::List<std::optional<Tensor>>& holes,
    std::optional<at::ScalarType> dtype) {
  const bool has_hole = !holes.empty() && !holes.get(0).has_value();
  return {x.defined() ? x.strides().vec() : std::vector<int64_t>{has_hole},
          Tensor(),
          {more.back().to(dtype.value_or(torch::kFloat))}};
}

TORCH_LIBRARY(kinds, m) {
  m.def(
      "describe(int n, float x=1e-300, bool flag=True, int[2] pair=[3, 4], *, str mode='a, (b', "
      "int? limit=None, SymInt[]? dims=None, Scalar value=1) -> str",
      &describe);
  m.def("fill_(Tensor(a!) out, float value) -> Tensor(a!)");
  m.def("clear(Tensor! out) -> ()");
  m.def(
      "inspect(Tensor x, Tensor[] more, Tensor?[] holes, ScalarType? dtype=None) -> "
      "(int[], Tensor none, Tensor[])");
  m.def("pick(Tensor x) -> str", [](const Tensor&) { return std::string("tensor"); });
  m.def("pick.number(int x) -> str", [](int64_t) { return std::string("number"); });
  m.def("gpu_only(Tensor x) -> Tensor");
  m.def("specific(Tensor x) -> str");
  m.def("make(int n, Device device) -> Tensor");
  m.def("fail(Tensor x) -> int", [](const Tensor& x) { return x.size(9); });
  m.def("elsewhere(Tensor x) -> int");
  m.def("replaced(Tensor x) -> int", [](const Tensor&) { return int64_t{1}; });
  m.def("calls_replaced(Tensor x) -> int", [](const Tensor& x) {
    static const auto replaced = c10::Dispatcher::singleton()
                                     .findSchemaOrThrow("kinds::replaced", "")
                                     .typed<int64_t(const Tensor&)>();
    return replaced.call(x);
  });
  m.impl("fill_", torch::kCPU, &fill);
}

TORCH_LIBRARY_IMPL(kinds, CPU, m) {
  m.impl("clear", [](const Tensor& out) { out.zero_(); });
  m.impl("inspect", TORCH_FN(inspect));
  m.impl("specific", [](const Tensor&) { return std::string("cpu"); });
}

TORCH_LIBRARY_IMPL(kinds, CUDA, m) {
  m.impl("gpu_only", [](const Tensor& x) { return x; });
  m.impl("specific", [](const Tensor&) { return std::string("cuda"); });
}

TORCH_LIBRARY_IMPL(kinds, CompositeExplicitAutograd, m) {
  m.impl("specific", [](const Tensor&) { return std::string("any"); });
  m.impl("make", [](int64_t n, at::Device device) { return torch::ones({n}, device); });
}

TORCH_LIBRARY_IMPL(kinds, Autograd, m) {
  m.impl("specific", torch::CppFunction::makeFallthrough());
}

static const auto registry =
    torch::RegisterOperators()
        .op("old::twice",
            [](const Tensor& x, std::optional<int64_t> k) { return x * k.value_or(2); })
        .op("old::rows",
            [](const c10::Dict<std::string, Tensor>& named) {
              c10::Dict<std::string, std::vector<int64_t>> sizes;
              for (const auto& entry : named)
                sizes.insert(entry.key(), entry.value().sizes().vec());
              return sizes;
            })
        .op("old::version", [] { return int64_t{1} << 62; });
