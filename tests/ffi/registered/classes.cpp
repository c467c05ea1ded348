// Classes with every kind of member, and every way to pass one, that the target converts.
#include <torch/extension.h>

namespace {

int64_t living = 0;

struct Options {
  int64_t block = 128;
  std::string name = "plain";
};

struct Sized {
  int64_t size() const { return items; }
  int64_t items = 3;
};

/// Has a base that is not bound, and cannot be copied.
class Plan : public Sized {
 public:
  Plan(const at::Tensor& lengths, int64_t block) : lengths(lengths) {
    TORCH_CHECK_VALUE(block > 0, "the block must be positive");
    options.block = block;
    ++living;
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { --living; }

  at::Tensor blocks() const { return (lengths + options.block - 1).div(options.block, "floor"); }
  Plan& grow(int64_t by) {
    items += by;
    return *this;
  }
  int64_t limit() const noexcept { return limit_; }
  void limit(int64_t value) { limit_ = value; }

  at::Tensor lengths;
  Options options;

 private:
  int64_t limit_ = 0;
};

struct Shape {
  virtual ~Shape() = default;
  virtual int64_t corners() const { return 0; }
};
struct Tagged {
  virtual ~Tagged() = default;
  int64_t tag = 7;
};
struct Square : Shape, Tagged {
  int64_t corners() const override { return 4; }
};
struct Hidden : Shape {};
struct Unbound {};

}  // namespace

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  py::class_<Options>(m, "Options", "How to plan.")
      .def(py::init<>())
      .def(py::init<int64_t, std::string>(), py::arg("block"), py::arg("name") = "named")
      .def_readwrite("block", &Options::block)
      .def_readonly("name", &Options::name)
      .def("__eq__", [](const Options& a, const Options& b) { return a.block == b.block; })
      .def("__repr__", [](const Options* self) { return "<" + self->name + ">"; });

  py::class_<Plan, std::shared_ptr<Plan>> plan(m, "Plan");
  plan.def(py::init<const at::Tensor&, int64_t>(), py::arg("lengths"), py::kw_only(),
           py::arg("block") = 2)
      .def(py::init([](int64_t count) { return new Plan(at::arange(count), 1); }))
      .def("blocks", &Plan::blocks, py::call_guard<py::gil_scoped_release>())
      .def("grow", &Plan::grow, py::arg("by") = 1)
      .def("__len__", &Plan::size)
      .def_static("living", [] { return living; })
      .def_readwrite("lengths", &Plan::lengths)
      .def_readwrite("options", &Plan::options)
      .def_readwrite("items", &Plan::items)
      .def_property("limit", py::overload_cast<>(&Plan::limit, py::const_),
                    py::overload_cast<int64_t>(&Plan::limit))
      .def_property("only_set", nullptr, py::overload_cast<int64_t>(&Plan::limit))
      .def_property_readonly("format", [](Plan&) { return at::MemoryFormat::ChannelsLast; })
      .def_property_readonly("pointer", [](Plan& self) { return &self.options; })
      .def_property_readonly("copies", [](Plan& self) { return std::vector(2, self.options); });
  plan.attr("LIMIT") = 5;

  py::class_<Shape> shape(m, "Shape");
  shape.def(py::init<>()).def("corners", &Shape::corners);
  py::class_<Tagged>(m, "Tagged").def_readwrite("tag", &Tagged::tag);
  py::class_<Square, Shape, Tagged>(m, "Square").def(py::init<>());
  py::class_<Hidden>(plan, "Hidden", shape);

  m.attr("DEFAULTS") = Options{64};
  m.def(
      "by_value", [](Options given) { return given.block += 1, given; },
      py::arg("given") = Options{9});
  m.def("by_reference", [](Options& given) { given.block += 1; });
  m.def("by_pointer", [](const Options* given) { return given ? given->block : -1; });
  m.def("several", [](std::vector<Options> all, std::optional<Options> last) {
    if (last) all.push_back(*last);
    return all;
  });
  m.def("keep", [](std::shared_ptr<Plan> given) {
    static auto& kept = *new std::shared_ptr<Plan>;
    return std::exchange(kept, std::move(given));
  });
  m.def("make", [](bool square) -> std::unique_ptr<Shape> {
    return square ? std::make_unique<Square>() : nullptr;
  });
  m.def("as_tagged", [](Tagged* given) { return given; });
  m.def("unbound", [] { return Unbound(); });
}
