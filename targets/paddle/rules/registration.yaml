# Registering operators and calling them. tests/operators runs each form under both frameworks.
version: 1
rules:
  - id: library.block
    macro: [TORCH_LIBRARY, TORCH_LIBRARY_FRAGMENT, STABLE_TORCH_LIBRARY, STABLE_TORCH_LIBRARY_FRAGMENT]
    to: OPFERRY_LIBRARY
    include: opferry/library.h
    examples:
      - compile: |
          #include <torch/library.h>
          TORCH_LIBRARY(example, m) { m.def("same(Tensor t) -> Tensor"); }

  - id: library.kernels
    macro: [TORCH_LIBRARY_IMPL, STABLE_TORCH_LIBRARY_IMPL]
    to: OPFERRY_LIBRARY_IMPL
    include: opferry/library.h
    examples:
      - compile: |
          #include <torch/csrc/stable/library.h>
          static int64_t boxed_by_macro(int64_t n) { return n; }
          STABLE_TORCH_LIBRARY_IMPL(example, CPU, m) { m.impl("boxed", TORCH_BOX(&boxed_by_macro)); }

  - id: library.stable_members
    method: [torch::stable::detail::StableLibrary::def, torch::stable::detail::StableLibrary::impl]
    keep: true
    examples:
      - compile: |
          #include <torch/csrc/stable/library.h>
          STABLE_TORCH_LIBRARY_FRAGMENT(example, m) { m.def("boxed(int n) -> int"); }

  - id: library.boxing
    macro: [TORCH_BOX, TORCH_FN, TORCH_SELECTIVE_CLASS, TORCH_SELECTIVE_NAME, TORCH_SELECTIVE_SCHEMA]
    params: [content]
    to: $content
    examples:
      - compile: |
          #include <torch/library.h>
          static at::Tensor wrapped(const at::Tensor& t) { return t; }
          TORCH_LIBRARY_IMPL(example, Meta, m) {
            m.impl(TORCH_SELECTIVE_NAME("example::same"), TORCH_FN(wrapped));
          }

  - id: library.types
    type: [torch::Library, torch::CppFunction, torch::RegisterOperators, at::Tag]
    to: opferry::$name
    include: opferry/library.h
    examples:
      - compile: |
          #include <torch/library.h>
          void register_more(torch::Library& m, torch::CppFunction kernel, at::Tag tag);

  - id: library.members
    function: torch::CppFunction::makeFallthrough
    method:
      - torch::Library::def
      - torch::Library::impl
      - torch::Library::impl_abstract_pystub
      - torch::Library::set_python_module
      - torch::RegisterOperators::op
    keep: true
    examples:
      - compile: |
          #include <torch/library.h>
          TORCH_LIBRARY_FRAGMENT(example, m) {
            m.set_python_module("example");
            m.def("inferred", [](double x) { return x; });
            m.impl("same", c10::DispatchKey::AutogradCUDA, torch::CppFunction::makeFallthrough());
          }

  - id: library.no_operator
    constructor: torch::RegisterOperators
    overloads: [""]
    keep: true
    examples:
      - "{ const torch::RegisterOperators registry; return 1; }"

  - id: library.one_operator
    constructor: torch::RegisterOperators
    params: [name, function, options]
    when: {options: omitted}
    keep: true
    examples:
      - compile: |
          #if 1
          static int64_t registered_alone() { return 1; }
          static torch::RegisterOperators example_alone("example::alone", &registered_alone);
          #endif

  - id: library.dispatch
    function: torch::dispatch
    to: opferry::dispatch($args)
    include: opferry/library.h
    examples:
      - compile: |
          #include <torch/library.h>
          TORCH_LIBRARY_FRAGMENT(example, m) {
            m.impl("same", torch::dispatch(torch::kCUDA, [](const at::Tensor& t) { return t; }));
          }

  - id: library.tag
    constant: at::Tag::*
    to: opferry::Tag::ignored
    include: opferry/library.h
    examples:
      - compile: |
          #include <torch/library.h>
          TORCH_LIBRARY_FRAGMENT(example, m) { m.def("tagged() -> ()", {at::Tag::pt2_compliant_tag}); }

  - id: dispatcher.key_type
    type: at::DispatchKey
    to: opferry::DispatchKey
    include: opferry/dispatch_key.h
    examples:
      - "{ const c10::DispatchKey key = c10::DispatchKey::Autocast; return key == c10::DispatchKey::AutocastCUDA; }"

  - id: dispatcher.key
    constant:
      - at::DispatchKey::Autocast
      - at::DispatchKey::AutocastCPU
      - at::DispatchKey::AutocastCUDA
      - at::DispatchKey::Autograd
      - at::DispatchKey::AutogradCPU
      - at::DispatchKey::AutogradCUDA
      - at::DispatchKey::BackendSelect
      - at::DispatchKey::CPU
      - at::DispatchKey::CUDA
      - at::DispatchKey::CatchAll
      - at::DispatchKey::CompositeExplicitAutograd
      - at::DispatchKey::CompositeImplicitAutograd
      - at::DispatchKey::MPS
      - at::DispatchKey::Meta
      - at::DispatchKey::PrivateUse1
      - at::DispatchKey::XPU
    to: opferry::DispatchKey::$name
    include: opferry/dispatch_key.h
    examples:
      - |
        {
          using Key = c10::DispatchKey;
          return std::set<Key>{Key::Autocast, Key::AutocastCPU, Key::AutocastCUDA, Key::Autograd,
                               Key::AutogradCPU, Key::AutogradCUDA, Key::BackendSelect, Key::CPU,
                               Key::CUDA, Key::CatchAll, Key::CompositeExplicitAutograd,
                               Key::CompositeImplicitAutograd, Key::MPS, Key::Meta,
                               Key::PrivateUse1, Key::XPU}.size();
        }

  - id: dispatcher.types
    type: [at::Dispatcher, at::OperatorHandle, at::TypedOperatorHandle]
    to: opferry::$name
    include: opferry/dispatcher.h
    examples:
      - |
        {
          static const auto registry = torch::RegisterOperators().op(
              "example::twice", [](const at::Tensor& t, int64_t k) { return t * k; });
          const c10::OperatorHandle op = c10::Dispatcher::singleton().findSchemaOrThrow("example::twice", "");
          return op.typed<at::Tensor(const at::Tensor&, int64_t)>().call(xt, 2);
        }

  - id: dispatcher.members
    function: at::Dispatcher::singleton
    method:
      - at::Dispatcher::findSchemaOrThrow
      - at::OperatorHandle::typed
      - at::TypedOperatorHandle::call
    keep: true
    examples:
      - |
        {
          static const auto registry = torch::RegisterOperators().op(
              "example::halves", [](at::Tensor t) { return std::make_tuple(t[0], at::Tensor()); });
          return c10::Dispatcher::singleton()
              .findSchemaOrThrow("example::halves", "")
              .typed<std::tuple<at::Tensor, at::Tensor>(at::Tensor)>()
              .call(x);
        }
      - '{ c10::Dispatcher::singleton().findSchemaOrThrow("example::absent", ""); return 1; }'

  - id: autocast.guard
    type: at::impl::ExcludeDispatchKeyGuard
    to: opferry::ExcludeDispatchKeyGuard
    include: opferry/dispatch_key.h
    examples:
      - |
        #include <ATen/autocast_mode.h>
        {
          const c10::impl::ExcludeDispatchKeyGuard guard(c10::DispatchKey::Autocast);
          return at::autocast::is_autocast_enabled(at::kCUDA);
        }

  - id: autocast.guard_key
    constructor: at::impl::ExcludeDispatchKeyGuard
    overloads: [DispatchKey]
    keep: true
    examples:
      - "{ const c10::impl::ExcludeDispatchKeyGuard guard(c10::DispatchKey::AutocastCPU); return 1; }"

  - id: autocast.functions
    function:
      - at::autocast::cached_cast
      - at::autocast::get_autocast_dtype
      - at::autocast::is_autocast_enabled
    to: opferry::autocast::$name($args)
    include: opferry/autocast.h
    examples:
      - |
        #include <ATen/autocast_mode.h>
        at::autocast::is_autocast_enabled(at::kCPU)
      - |
        #include <ATen/autocast_mode.h>
        std::make_tuple(at::autocast::cached_cast(at::kFloat, xh, at::kCPU),
                        at::autocast::cached_cast(at::kFloat, xd, at::kCPU),
                        at::autocast::cached_cast(at::kFloat, xh), at::autocast::cached_cast(at::kFloat, 1),
                        at::autocast::get_autocast_dtype(at::kCPU))
