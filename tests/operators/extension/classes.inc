// Custom classes, with one member for each way to bind one.

struct Lens : torch::CustomClassHolder {
  Lens(double length, std::string label) : focal(length), name(std::move(label)) { ++alive; }
  ~Lens() override { --alive; }

  Tensor magnify(const Tensor& x, int64_t times) const { return x.detach() * focal * times; }
  void rename(std::string label) { name = std::move(label); }
  c10::intrusive_ptr<Lens> itself() { return c10::intrusive_ptr<Lens>::reclaim_copy(this); }

  static inline int64_t alive = 0;
  double focal;
  std::string name;
  std::vector<int64_t> stops;
  std::optional<Tensor> filter;
};

using LensPointer = c10::intrusive_ptr<Lens>;

using c10::intrusive_ptr;

template <typename T>
static bool is_owned(const intrusive_ptr<T>& self) {
  return self.use_count() > 0;
}

struct Tray : torch::jit::CustomClassHolder {
  std::vector<LensPointer> lenses;
};

struct Focus : Function<Focus> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const LensPointer& lens) {
    ctx->saved_data["lens"] = lens;
    ctx->saved_data["rest"] = std::make_tuple(x.sizes().vec(), std::vector<Tensor>{x.detach()});
    return x * lens->focal;
  }

  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    const auto& rest = ctx->saved_data["rest"].toTupleRef().elements();
    const double focal = ctx->saved_data["lens"].toCustomClass<Lens>()->focal;
    return {grads[0] * focal + rest[1].toTensorList().get(0) * rest[0].toListRef()[0].toInt(), {}};
  }
};

TORCH_LIBRARY(optics, m) {
  using State = std::tuple<double, std::string, std::vector<int64_t>>;
  m.class_<Lens>("Lens")
      .def(torch::init<double, std::string>(), "", {torch::arg("focal"), torch::arg("name") = "a"})
      .def("magnify", &Lens::magnify, "Scales x.", {torch::arg("x"), torch::arg("times") = 1})
      .def("rename", &Lens::rename)
      .def("itself", &Lens::itself)
      .def("focus", [](const LensPointer& self, const Tensor& x) { return Focus::apply(x, self); })
      .def("stop",
           [](const LensPointer& self, std::optional<int64_t> index) {
             TORCH_CHECK(index.has_value(), "which stop?");
             return self->stops.at(*index);
           },
           "", {torch::arg("index") = torch::arg::none()})
      .def("swap",
           [](LensPointer, std::tuple<int64_t, double> pair) {
             return std::make_tuple(std::get<1>(pair), std::make_tuple(std::get<0>(pair)));
           })
      .def("weigh",
           [](const LensPointer&, const c10::Dict<std::string, double>& weights) {
             return weights.at("a") * 2;
           })
      .def_static("alive", [] { return Lens::alive; })
      .def_readwrite("focal", &Lens::focal)
      .def_readwrite("stops", &Lens::stops)
      .def_readwrite("filter", &Lens::filter)
      .def_readonly("name", &Lens::name)
      .def_property(
          "power", [](const LensPointer& self) { return 1 / self->focal; },
          [](const LensPointer& self, double power) { self->focal = 1 / power; })
      .def_property("is_owned", &is_owned<Lens>)
      .def_pickle(
          [](const LensPointer& self) { return State(self->focal, self->name, self->stops); },
          [](State state) {
            auto lens = c10::make_intrusive<Lens>(std::get<0>(state), std::get<1>(state));
            lens->stops = std::get<2>(state);
            return lens;
          });

  m.def("focal(__torch__.torch.classes.optics.Lens? lens=None) -> float",
        [](const std::optional<LensPointer>& lens) { return lens ? (*lens)->focal : 0.0; });
  m.def("joined", [](const LensPointer& a, const LensPointer& b) {
    return c10::make_intrusive<Lens>(a->focal + b->focal, a == b ? "twin" : "pair");
  });
  m.def("unboxed", [](const c10::IValue& lens) { return lens.toCustomClass<Lens>()->focal; });
  m.def("kind", [](const c10::IValue& v) {
    return std::make_tuple(v.isTuple(), v.isList(), v.isIntList(), v.isDoubleList(), v.isBoolList(),
                           v.isTensorList(), v.isCustomClass(), v);
  });
  m.def("through", [](const Tensor& x, const LensPointer& lens) {
    static const auto focal = c10::Dispatcher::singleton()
                                  .findSchemaOrThrow("optics::focal", "")
                                  .typed<double(const std::optional<LensPointer>&)>();
    return x.detach() * focal.call(lens);
  });
}

static const auto tray =
    torch::jit::class_<Tray>("optics", "Tray")
        .def(torch::jit::init([](std::vector<LensPointer> lenses) {
          auto made = c10::make_intrusive<Tray>();
          made->lenses = std::move(lenses);
          return made;
        }))
        .def("__len__",
             [](const c10::intrusive_ptr<Tray>& self) -> int64_t { return self->lenses.size(); })
        .def("__getitem__",
             [](const c10::intrusive_ptr<Tray>& self, int64_t i) { return self->lenses.at(i); })
        .def("all", [](const c10::intrusive_ptr<Tray>& self) { return self->lenses; });

struct Counter : c10::intrusive_ptr_target {
  int64_t count = 0;
};

static void bind_classes(py::module& m) {
  using Pointer = c10::intrusive_ptr<Counter>;
  py::class_<Counter, Pointer>(m, "Counter", py::module_local())
      .def(py::init<>())
      .def_readonly("count", &Counter::count);
  m.def("bump", [](const Pointer& counter) { return ++counter->count, counter; });
  m.def("lens", [](double focal) { return torch::make_custom_class<Lens>(focal, "boxed"); });
}
