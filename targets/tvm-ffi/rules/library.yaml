# Operators that are registered by schema. tests/ffi/test_registered.py calls each form.
version: 1
rules:
  - id: ffi.library.process_group
    api:
      - torch::Library::def
      - torch::Library::impl
      - torch::RegisterOperators
      - torch::RegisterOperators::op
      - torch::CppFunction
      - torch::dispatch
    when: {args: [mentions intrusive_ptr<ProcessGroup>, mentions intrusive_ptr<Work>]}
    unsupported: a registered operator or class cannot take or return a process group or its work
    hint: Pass the group's name, and call c10d::resolve_process_group with it.
    examples:
      - compile: |
          #include <torch/csrc/distributed/c10d/ProcessGroup.hpp>
          #include <torch/library.h>
          static int64_t ranks_of(const c10::intrusive_ptr<c10d::ProcessGroup>& g) { return g->getSize(); }
          TORCH_LIBRARY_FRAGMENT(example, m) { m.def("ranks_of", TORCH_FN(ranks_of)); }

  - id: ffi.library
    macro: [TORCH_LIBRARY, TORCH_LIBRARY_FRAGMENT, STABLE_TORCH_LIBRARY, STABLE_TORCH_LIBRARY_FRAGMENT]
    to: OPFERRY_LIBRARY
    include: opferry/library.h
    examples: &library
      - &aten
        compile: |
          #include <torch/library.h>
          static at::Tensor unchanged(const at::Tensor& t) { return t; }
          static void define_more(torch::Library& m) {
            m.def(TORCH_SELECTIVE_SCHEMA("ffi_example::more(Tensor t) -> Tensor"),
                  {at::Tag::pt2_compliant_tag});
            m.impl("more", c10::DispatchKey::CPU, TORCH_FN(unchanged));
            m.impl("more", torch::dispatch(torch::kCUDA, &unchanged));
          }
          TORCH_LIBRARY(ffi_example, m) {
            m.set_python_module("ffi_example");
            m.def("same(Tensor t) -> Tensor");
            m.def("inferred", [](double number) { return number; });
            m.impl("same", c10::DispatchKey::Meta, torch::CppFunction(&unchanged));
            define_more(m);
          }
          TORCH_LIBRARY_IMPL(ffi_example, CPU, m) { m.impl("same", unchanged); }
          static auto ffi_registry = torch::RegisterOperators().op("ffi_example::first", &unchanged);
          static torch::RegisterOperators ffi_alone("ffi_example::alone", &unchanged);
      - compile: |
          #include <torch/csrc/stable/library.h>
          static int64_t stable_kernel(int64_t n) { return n; }
          STABLE_TORCH_LIBRARY_FRAGMENT(ffi_example, m) { m.def("boxed(int n) -> int"); }
          STABLE_TORCH_LIBRARY_IMPL(ffi_example, CompositeExplicitAutograd, m) {
            m.impl("boxed", TORCH_BOX(&stable_kernel));
          }

  - id: ffi.library.kernels
    macro: [TORCH_LIBRARY_IMPL, STABLE_TORCH_LIBRARY_IMPL]
    to: OPFERRY_LIBRARY_IMPL
    include: opferry/library.h
    examples: *library

  - id: ffi.library.wrappers
    macro: [TORCH_BOX, TORCH_FN, TORCH_SELECTIVE_NAME, TORCH_SELECTIVE_SCHEMA]
    params: [content]
    to: $content
    examples: *library

  - id: ffi.library.kernel
    constructor: torch::CppFunction
    params: [function, constraint]
    keep: true
    examples: [*aten]

  - id: ffi.library.members
    method:
      - torch::Library::def
      - torch::Library::impl
      - torch::Library::impl_abstract_pystub
      - torch::Library::set_python_module
      - torch::RegisterOperators::op
      - torch::stable::detail::StableLibrary::def
      - torch::stable::detail::StableLibrary::impl
    keep: true
    examples: *library

  - id: ffi.library.types
    type: [torch::Library, torch::CppFunction, torch::RegisterOperators, at::DispatchKey, at::Tag]
    to: opferry::$name
    include: opferry/library.h
    examples: [*aten]

  - id: ffi.library.no_operator
    constructor: torch::RegisterOperators
    overloads: [""]
    keep: true
    examples: [*aten]

  - id: ffi.library.one_operator
    constructor: torch::RegisterOperators
    params: [name, function, options]
    when: {options: omitted}
    keep: true
    examples: [*aten]

  - id: ffi.library.dispatch
    function: torch::dispatch
    to: opferry::dispatch($args)
    include: opferry/library.h
    examples: [*aten]

  - id: ffi.library.key
    constant:
      - at::DispatchKey::CPU
      - at::DispatchKey::CUDA
      - at::DispatchKey::BackendSelect
      - at::DispatchKey::CompositeExplicitAutograd
      - at::DispatchKey::CompositeImplicitAutograd
      - at::DispatchKey::CatchAll
      - at::DispatchKey::Meta
    to: opferry::DispatchKey::$name
    include: opferry/library.h
    examples: [*aten]

  - id: ffi.library.tag
    constant: at::Tag::*
    to: opferry::Tag::ignored
    include: opferry/library.h
    caveat: The tag is dropped, so torch.compile does not see it.
    examples: [*aten]
