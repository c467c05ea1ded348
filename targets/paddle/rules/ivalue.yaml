# Boxed values, as saved_data holds them and the stable ABI passes them.
version: 1
rules:
  - id: ivalue.type
    type: [at::IValue, StableIValue]
    to: opferry::IValue
    include: opferry/ivalue.h
    examples:
      - "{ c10::IValue value; value = x; return value.toTensor(); }"

  - id: ivalue.construct
    constructor: at::IValue
    overloads:
      - ""
      - TensorBase
      - bool
      - int32_t
      - int64_t
      - double
      - SymInt
      - Scalar
      - ScalarType
      - Device
      - Layout
      - MemoryFormat
      - nullopt_t
      - string
      - string_view
      - char *
      - optional<T>
      - ArrayRef<T>
      - List<T>
      - vector<T>
      - array<T, N>
      - GenericList
      - tuple<Args...>
      - intrusive_ptr<Tuple>
    keep: true
    examples:
      - |
        {
          using V = c10::IValue;
          const std::optional<at::Tensor> none;
          return std::make_tuple(
              V(1).toInt(), V(int64_t{1} << 40).toInt(), V(1e-300).toDouble(), V(true).toBool(),
              std::string(V("a").toStringRef()), V(at::kHalf).toScalarType(),
              V(x.device()).toDevice(), V(at::Scalar(2.5)).toScalar(), V(none).isNone(),
              V(none).toOptional<at::Tensor>(), V(x.sizes()).toIntVector(),
              V(x.sym_sizes()).toIntList().vec(), V(std::vector<double>{0.5}).toDoubleVector(),
              V(std::vector<at::Tensor>{x, v}).toTensorVector(), V(2).isDouble(), V(true).isInt(),
              V(std::vector<bool>{true}).toBoolList().get(0), V(3).to<int64_t>());
        }

  - id: ivalue.read
    method:
      - at::IValue::isBool
      - at::IValue::isDevice
      - at::IValue::isDouble
      - at::IValue::isInt
      - at::IValue::isNone
      - at::IValue::isScalar
      - at::IValue::isString
      - at::IValue::isTensor
      - at::IValue::to
      - at::IValue::toBool
      - at::IValue::toBoolList
      - at::IValue::toDevice
      - at::IValue::toDouble
      - at::IValue::toDoubleList
      - at::IValue::toDoubleVector
      - at::IValue::toInt
      - at::IValue::toIntList
      - at::IValue::toIntVector
      - at::IValue::toLayout
      - at::IValue::toMemoryFormat
      - at::IValue::toOptional
      - at::IValue::toScalar
      - at::IValue::toScalarType
      - at::IValue::toStringRef
      - at::IValue::toStringView
      - at::IValue::toTensor
      - at::IValue::toTensorList
      - at::IValue::toTensorVector
    keep: true
    examples:
      - std::make_tuple(c10::IValue(v).isTensor(), c10::IValue(x.sizes()).toIntList().vec())
      - "{ c10::IValue value = x; at::Tensor& held = value.toTensor(); held = v; return value.toTensor(); }"
      - c10::IValue(1.0).toInt()
      - c10::IValue(1).toDouble()
      - c10::IValue().toTensor()

  - id: ivalue.lists
    method:
      - at::IValue::isBoolList
      - at::IValue::isDoubleList
      - at::IValue::isIntList
      - at::IValue::isList
      - at::IValue::isTensorList
      - at::IValue::toListRef
    keep: true
    examples:
      - |
        {
          std::vector<std::vector<bool>> answers;
          for (const c10::IValue& value : std::vector<c10::IValue>{
                   x, std::vector<int64_t>(), x.sizes(), std::vector<double>{1}, std::make_tuple(1),
                   c10::List<bool>({true}), std::vector<at::Tensor>(), std::vector<std::string>{"a"},
                   std::vector<std::optional<at::Tensor>>{x}}) {
            answers.push_back({value.isList(), value.isIntList(), value.isDoubleList(),
                               value.isBoolList(), value.isTensorList(), value.isTuple()});
          }
          return answers;
        }
      - |
        {
          const c10::IValue rows = std::vector<std::vector<int64_t>>{{1, 2}, {3}};
          const auto first = rows.toListRef()[0].toListRef(), last = rows.toListRef()[1].toListRef();
          return std::make_tuple(first[1].toInt(), last.size(), last.back().toInt(),
                                 rows.to<std::vector<std::vector<int64_t>>>());
        }
      - |
        {
          c10::List<at::Tensor> parts({x});
          const c10::IValue boxed = parts, same = boxed;
          parts.push_back(v);
          same.toTensorList().push_back(xl);
          return std::make_tuple(parts.size(), boxed.toListRef()[2].toTensor(), boxed.toTensorVector());
        }
      - c10::IValue(std::make_tuple(1, 2)).toListRef().size()

  - id: ivalue.untyped_list
    method: at::IValue::toList
    keep: true
    caveat: >-
      For a list of numbers or tensors the result is only for reading. To change such a list, take
      it with a typed method, such as toIntList() or toTensorList().
    examples: &untyped_list
      - |
        {
          const c10::IValue names = std::vector<std::string>{"a", "long enough to be on the heap"};
          c10::impl::GenericList list = names.toList();
          list.push_back("c");
          const std::string& second = names.toList().get(1).toStringRef();
          std::string all;
          for (const auto& name : names.toList()) all += name.get().toStringRef();
          for (const c10::IValue& name : list) all += name.toStringRef();
          return std::make_tuple(all, second, c10::IValue(list).isList(),
                                 c10::impl::toTypedList<std::string>(list).vec(),
                                 c10::IValue(x.sizes()).toList().get(1).toInt());
        }

  - id: ivalue.untyped_list.type
    type: at::impl::GenericList
    to: opferry::List<opferry::IValue>
    include: opferry/ivalue.h
    examples: *untyped_list

  - id: ivalue.untyped_list.element
    method: at::impl::ListElementReference::get
    to: opferry::as_ivalue($self)
    include: opferry/ivalue.h
    examples: *untyped_list

  - id: ivalue.untyped_list.typed
    function: at::impl::toTypedList
    to: opferry::unbox<opferry::List<$targs>>($args)
    include: opferry/ivalue.h
    examples: *untyped_list

  - id: ivalue.tuple.types
    type: [at::ivalue::Tuple, at::ivalue::TupleElements]
    to: opferry::ivalue::$name
    include: opferry/ivalue.h
    examples:
      - |
        {
          using c10::ivalue::Tuple;
          const std::vector<c10::IValue> items = {x, 2};
          const c10::intrusive_ptr<Tuple> pair = Tuple::create(items);
          const c10::IValue nested = c10::ivalue::Tuple::create(pair, x.sizes(), "a", 0.5);
          const c10::ivalue::TupleElements& all = nested.toTuple()->elements();
          const std::vector<c10::IValue> inner = all[0].toTupleRef().elements();
          int64_t tuples = 0;
          for (const auto& each : all) tuples += each.isTuple();
          return std::make_tuple(
              inner[0].toTensor(), all.at(1).toIntVector(), all.back().toDouble(), all.size(), tuples,
              all.empty(), all.vec().size(), all.asArrayRef()[2].isString(), pair->size(),
              Tuple::create({1, 2, 3})->size(), Tuple::create(x.sizes().vec())->size(),
              Tuple::create(all)->size(), nested.toTuple() == nested.toTuple());
        }
      - |
        {
          using Saved = std::tuple<at::Tensor, std::tuple<int64_t, bool>, std::optional<double>>;
          c10::IValue saved = Saved(xt, {3, true}, std::nullopt);
          const c10::ivalue::Tuple& whole = saved.toTupleRef();
          return std::make_tuple(saved.to<Saved>(), whole.elements()[2].isNone(), saved.isList());
        }

  - id: ivalue.tuple.create
    function: at::ivalue::Tuple::create
    keep: true
    examples:
      - c10::ivalue::Tuple::create(x, std::vector<int64_t>{1}, "a", 4, 5)->elements()[4].toInt()

  - id: ivalue.tuple.members
    method:
      - at::IValue::isTuple
      - at::IValue::toTuple
      - at::IValue::toTupleRef
      - at::ivalue::Tuple::elements
      - at::ivalue::Tuple::size
      - at::ivalue::TupleElements::asArrayRef
      - at::ivalue::TupleElements::at
      - at::ivalue::TupleElements::back
      - at::ivalue::TupleElements::begin
      - at::ivalue::TupleElements::empty
      - at::ivalue::TupleElements::end
      - at::ivalue::TupleElements::size
      - at::ivalue::TupleElements::vec
    operator: at::ivalue::TupleElements::operator[]
    conversion: at::ivalue::TupleElements
    keep: true
    examples:
      - c10::IValue(std::make_tuple(x, 1)).toTuple()->elements().vec().at(0).toTensor()
      - c10::IValue(x.sizes()).toTuple()->size()
      - c10::ivalue::Tuple::create(1, 2)->elements().at(2).toInt()

  - id: ivalue.python.header
    header: [torch/csrc/jit/python/pybind.h, torch/csrc/jit/python/pybind_utils.h]
    to: opferry/python_values.h
    examples:
      - compile: "#include <torch/csrc/jit/python/pybind.h>"

  - id: ivalue.symbolic
    method: at::IValue::toSymInt
    to: $self.toInt()
    examples:
      - c10::IValue(x.sym_size(1)).toSymInt().expect_int()

  - id: ivalue.symbolic_list
    method: at::IValue::toSymIntVector
    to: $self.toIntVector()
    examples:
      - c10::IValue(x.sym_sizes()).toSymIntVector().back().expect_int()

  - id: ivalue.symbolic_shared_list
    method: at::IValue::toSymIntList
    to: $self.toIntList()
    examples:
      - c10::IValue(x.sym_sizes()).toSymIntList().get(1).expect_int()

  - id: ivalue.stable_box
    function: [torch::stable::detail::from, from]
    to: opferry::IValue($args)
    include: opferry/ivalue.h
    examples:
      - |
        #include <torch/csrc/stable/library.h>
        torch::stable::detail::to<int64_t>(torch::stable::detail::from(int64_t{1} << 40))

  - id: ivalue.stable_unbox
    function: [torch::stable::detail::to, to]
    to: opferry::unbox<$targs>($args)
    include: opferry/ivalue.h
    examples:
      - |
        #include <torch/csrc/stable/library.h>
        torch::stable::detail::to<double>(torch::stable::detail::from(1e-300))
