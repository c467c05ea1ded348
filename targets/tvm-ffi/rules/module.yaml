# A pybind11 module of functions and constants becomes an OPFERRY_MODULE, which has the same words.
version: 1
rules:
  - id: ffi.module
    macro: PYBIND11_MODULE
    external: true
    to: OPFERRY_MODULE
    include: opferry/extension.h
    examples: &module
      - compile: |
          #include <pybind11/stl.h>
          static int64_t pick(int64_t number) { throw py::value_error("no"); }
          static double pick(double number) { return number; }
          static void bind(py::module& m) { m.def("pick", py::overload_cast<double>(pick)); }
          PYBIND11_MODULE(second_module, m) {
            m.doc() = "text";
            bind(m);
            m.def_submodule("part").def(
                "same", [](at::Tensor t, std::optional<int64_t>) { return t; },
                py::arg("t").noconvert(), py::kw_only(), py::arg("n") = py::none(),
                py::call_guard<py::gil_scoped_release>());
          }

  - id: ffi.module.name
    macro: TORCH_EXTENSION_NAME
    to: OPFERRY_EXTENSION_NAME
    examples:
      - std::string(C10_STRINGIZE(TORCH_EXTENSION_NAME))

  - id: ffi.module.header
    header: pybind11/*
    external: true
    to: opferry/extension.h
    examples: *module

  - id: ffi.module.type
    type: [pybind11::module, pybind11::module_]
    external: true
    to: opferry::Module
    include: opferry/extension.h
    examples: *module

  - id: ffi.module.annotations
    type:
      - pybind11::arg
      - pybind11::kw_only
      - pybind11::none
      - pybind11::call_guard
      - pybind11::gil_scoped_release
      - pybind11::gil_scoped_acquire
    constant: pybind11::overload_cast
    external: true
    to: opferry::$name
    include: opferry/extension.h
    examples: *module

  - id: ffi.module.members
    method:
      - pybind11::module_::def
      - pybind11::module_::def_submodule
      - pybind11::detail::object_api::doc
      - pybind11::detail::object_api::attr
      - pybind11::arg::noconvert
    operator:
      - pybind11::arg::operator=
      - pybind11::detail::accessor::operator=
      - pybind11::detail::overload_cast_impl::operator()
    external: true
    keep: true
    examples: *module

  - id: ffi.module.value_error
    type: pybind11::value_error
    external: true
    to: opferry::ValueError
    include: opferry/error.h
    examples: *module

  - id: ffi.class.types
    type: [pybind11::class_, pybind11::module_local]
    constant: pybind11::const_
    external: true
    to: opferry::$name
    include: opferry/bound_class.h
    examples: &class
      - compile: |
          #include <pybind11/pybind11.h>
          struct Dial {
            int64_t value;
            int64_t turned() const { return value + 1; }
            void turned(int64_t by) { value += by; }
          };
          void bind_dial(py::module& m) {
            py::class_<Dial, std::shared_ptr<Dial>>(m, "Dial", py::module_local())
                .def(py::init<int64_t>(), py::arg("value") = 0)
                .def(py::init([](const at::Tensor& t) { return Dial{t.numel()}; }))
                .def("turned", py::overload_cast<>(&Dial::turned, py::const_))
                .def_readwrite("value", &Dial::value);
          }

  - id: ffi.class.init
    function: pybind11::init
    overloads: ["", Func]
    external: true
    to: opferry::init<$targs>($args)
    include: opferry/bound_class.h
    examples: *class

  - id: ffi.class.members
    constructor: [pybind11::class_, pybind11::module_local]
    method:
      - pybind11::class_::def
      - pybind11::class_::def_static
      - pybind11::class_::def_readonly
      - pybind11::class_::def_readwrite
      - pybind11::class_::def_property
      - pybind11::class_::def_property_readonly
    external: true
    keep: true
    examples: *class

  - id: ffi.module.other
    api: [pybind11::*, PYBIND11_*]
    external: true
    unsupported: a TVM FFI module has only functions, classes and constants, and no Python objects
    hint: >-
      Export functions and classes of tensors, numbers, strings and containers of those, and write
      enumerations, operators and pickling in Python.
    examples:
      - sizeof(py::dict)
      - pybind11::cast(1).is_none()
      - py::return_value_policy::reference_internal == py::return_value_policy::copy
      - sizeof(py::keep_alive<1, 2>)
      - "#include <pybind11/operators.h> sizeof(py::self)"
