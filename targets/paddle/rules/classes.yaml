# Custom classes, and the pointer that holds them. tests/operators calls each kind of member from
# Python, under both frameworks.
version: 1
rules:
  - id: pointer.types
    type: [at::intrusive_ptr, at::intrusive_ptr_target, torch::CustomClassHolder]
    to: opferry::$name
    include: opferry/intrusive_ptr.h
    examples: &owners
      - |
        {
          struct Shape : c10::intrusive_ptr_target {};
          struct Square : Shape {
            explicit Square(int& ended) : ended(ended) {}
            ~Square() override { ++ended; }
            int& ended;
          };
          int ended = 0;
          c10::intrusive_ptr<Shape> a = c10::make_intrusive<Square>(ended), b = a, none;
          const auto square = c10::static_intrusive_pointer_cast<Square>(a);
          std::vector<int64_t> counts = {a.use_count(), a.unique(), a.defined(), none.defined()};
          b.swap(none);
          none.reset();
          counts.push_back(c10::dynamic_intrusive_pointer_cast<Square>(a).use_count());
          counts.push_back(c10::make_intrusive<Square>(*square).use_count());
          const bool is_set = a;
          return std::make_tuple(counts, ended, is_set, a == square, a != b, b == nullptr,
                                 nullptr != a, a < a,
                                 std::unordered_set<c10::intrusive_ptr<Shape>>{a, square, b}.size());
        }
      - |
        {
          struct Cell : torch::CustomClassHolder {};
          using Pointer = c10::intrusive_ptr<Cell>;
          Pointer first(std::make_unique<Cell>()), empty = nullptr;
          Cell* const raw = first.release();
          const Pointer again = Pointer::reclaim(raw), second = Pointer::reclaim_copy(raw);
          return std::make_tuple(Pointer::unsafe_reclaim_from_nonowning(raw).use_count(), !first,
                                 Pointer::unsafe_steal_from_new(new Cell).use_count(), !empty,
                                 Pointer::make().unique());
        }

  - id: pointer.functions
    function:
      - at::make_intrusive
      - at::static_intrusive_pointer_cast
      - at::dynamic_intrusive_pointer_cast
    to: opferry::$name<$targs>($args)
    include: opferry/intrusive_ptr.h
    examples:
      - |
        {
          struct Base : torch::CustomClassHolder {};
          struct Other : Base {};
          const auto base = c10::static_intrusive_pointer_cast<Base>(c10::make_intrusive<Other>());
          return std::make_tuple(!c10::dynamic_intrusive_pointer_cast<Other>(base),
                                 !c10::dynamic_intrusive_pointer_cast<Other>(c10::make_intrusive<Base>()));
        }

  - id: pointer.construct
    constructor: at::intrusive_ptr
    overloads: ["", nullptr_t, "unique_ptr<TTarget>", "intrusive_ptr<From, FromNullType>"]
    keep: true
    examples: *owners

  - id: pointer.members
    function:
      - at::intrusive_ptr::make
      - at::intrusive_ptr::reclaim
      - at::intrusive_ptr::reclaim_copy
      - at::intrusive_ptr::unsafe_reclaim_from_nonowning
      - at::intrusive_ptr::unsafe_steal_from_new
    method:
      - at::intrusive_ptr::reset
      - at::intrusive_ptr::swap
      - at::intrusive_ptr::unique
      - at::intrusive_ptr::use_count
    operator:
      - at::intrusive_ptr::operator==
      - at::intrusive_ptr::operator!=
      - at::intrusive_ptr::operator<
      - at::intrusive_ptr::operator<=> # what the newest PyTorch makes of `<`
    keep: true
    examples: *owners

  # The pointers of c10d become std::shared_ptr, which lacks these and which no IValue holds.
  - id: pointer.own_members
    method: [at::intrusive_ptr::defined, at::intrusive_ptr::release]
    unless: {self: &shared [intrusive_ptr<ProcessGroup>, intrusive_ptr<Work>]}
    keep: true
    examples: *owners

  - id: pointer.boxing
    constructor: at::IValue
    overloads: [intrusive_ptr<T>]
    params: [pointer]
    unless: {pointer: *shared}
    keep: true
    examples:
      - |
        {
          struct Note : torch::CustomClassHolder {};
          static const torch::class_<Note> bound("example", "Note");
          const auto note = c10::make_intrusive<Note>();
          return c10::IValue(note).toCustomClass<Note>() == note;
        }

  - id: pointer.base
    constructor: [at::intrusive_ptr_target, torch::CustomClassHolder]
    keep: true
    examples:
      - |
        {
          struct Cell : torch::CustomClassHolder {
            Cell() : torch::CustomClassHolder() {}
          };
          return c10::make_intrusive<Cell>().use_count();
        }

  - id: class.types
    type: [torch::class_, torch::arg]
    to: opferry::$name
    include: opferry/custom_class.h
    examples: &dial
      - |
        {
          struct Dial : torch::CustomClassHolder {
            explicit Dial(int64_t start) : value(start) {}
            int64_t value;
          };
          static const auto bound = torch::class_<Dial>("example", "Dial")
              .def(torch::init<int64_t>(), "", {torch::arg("start") = 1})
              .def_readonly("value", &Dial::value);
          static const auto registry = torch::RegisterOperators().op(
              "example::turned",
              [](c10::intrusive_ptr<Dial> dial) { return ++dial->value, dial; });
          const c10::IValue boxed = torch::make_custom_class<Dial>(4);
          const auto turned = c10::Dispatcher::singleton()
              .findSchemaOrThrow("example::turned", "")
              .typed<c10::intrusive_ptr<Dial>(c10::intrusive_ptr<Dial>)>()
              .call(boxed.toCustomClass<Dial>());
          return std::make_tuple(turned->value, turned == boxed.to<c10::intrusive_ptr<Dial>>(),
                                 boxed.isCustomClass(), c10::IValue(turned).isObject(),
                                 torch::arg::none().isCustomClass());
        }

  - id: class.process_group
    api:
      - torch::Library::def
      - torch::Library::impl
      - torch::RegisterOperators
      - torch::RegisterOperators::op
      - torch::CppFunction
      - torch::dispatch
      - torch::class_::def
      - torch::class_::def_static
      - torch::class_::def_property
      - torch::class_::def_readonly
      - torch::class_::def_readwrite
      - at::TypedOperatorHandle::call
    when: {args: [mentions intrusive_ptr<ProcessGroup>, mentions intrusive_ptr<Work>]}
    unsupported: a registered operator or class cannot take or return a process group or its work
    hint: Pass the group's name, and call c10d::resolve_process_group with it.
    examples:
      - compile: |
          #include <torch/csrc/distributed/c10d/ProcessGroup.hpp>
          #include <torch/library.h>
          static int64_t ranks_of(const c10::intrusive_ptr<c10d::ProcessGroup>& g) { return g->getSize(); }
          TORCH_LIBRARY_FRAGMENT(example, m) { m.def("ranks_of", TORCH_FN(ranks_of)); }
      - compile: |
          #include <torch/csrc/distributed/c10d/ProcessGroup.hpp>
          #include <torch/library.h>
          TORCH_LIBRARY_IMPL(example, CPU, m) {
            m.impl("has_group", [](std::optional<c10::intrusive_ptr<c10d::ProcessGroup>> g) { return bool(g); });
          }
      - compile: |
          #include <torch/csrc/distributed/c10d/ProcessGroup.hpp>
          #include <torch/library.h>
          struct Member : torch::CustomClassHolder {
            explicit Member(c10::intrusive_ptr<c10d::ProcessGroup>) {}
          };
          TORCH_LIBRARY_FRAGMENT(example, m) {
            m.class_<Member>("Member").def(torch::init<c10::intrusive_ptr<c10d::ProcessGroup>>());
          }

  - id: class.library
    method: torch::Library::class_
    keep: true
    include: opferry/custom_class.h
    examples:
      - compile: |
          #include <torch/library.h>
          struct Bare : torch::CustomClassHolder {};
          TORCH_LIBRARY_FRAGMENT(example, m) { m.class_<Bare>(TORCH_SELECTIVE_CLASS("Bare")); }

  - id: class.members
    constructor: [torch::class_, torch::arg]
    function: torch::arg::none
    method:
      - torch::class_::def
      - torch::class_::def_pickle
      - torch::class_::def_property
      - torch::class_::def_readonly
      - torch::class_::def_readwrite
      - torch::class_::def_static
    keep: true
    examples: *dial

  - id: class.functions
    function: [torch::init, torch::make_custom_class]
    to: opferry::$name<$targs>($args)
    include: opferry/custom_class.h
    examples: *dial

  - id: class.boxed
    method: [at::IValue::isCustomClass, at::IValue::isObject, at::IValue::toCustomClass]
    keep: true
    examples: *dial
