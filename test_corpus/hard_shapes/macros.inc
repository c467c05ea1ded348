#define NEW(t, ...) torch::zeros({__VA_ARGS__}, t.options())
#define CHECK_IN(t)                       \
  TORCH_CHECK(t.device().is_cpu(), #t); \
  TORCH_CHECK(t.is_contiguous(), #t " is strided")
#define NEED(condition) \
  if (!(condition)) throw std::runtime_error("need")
#define TWICE(e) ((e) + (e))
#define ROWS(t) t.size(0)
#define HALVE(a) ((a) / 2)
#define FIRST(a) a[0]
#define DEFINE_GETTER(name, dim) \
  static int64_t get_##name(const at::Tensor& t) { return t.size(dim); }
#define NEVER_USED(t, rows) TORCH_CHECK(t.size(0) == rows, "rows")
#define AT_DISPATCH_MY_TYPES(type, ...) \
  switch (type) {                       \
    case at::ScalarType::Float: {       \
      using T = float;                  \
      __VA_ARGS__;                      \
      break;                            \
    }                                   \
    case at::ScalarType::Half: {        \
      using T = at::Half;               \
      __VA_ARGS__;                      \
      break;                            \
    }                                   \
    default:                            \
      AT_ERROR("no such type");         \
  }
#ifndef TORCH_CHECK
#define TORCH_CHECK AT_CHECK
#endif

DEFINE_GETTER(columns, 1)

template <class A, class B>
static bool always() {
  return true;
}

CASE(macro_body) { return numbers(NEW(x, 2, 5).numel(), NEW(n, 3).element_size()); }

CASE(several_edits_in_one_macro) {
  CHECK_IN(x);
  try {
    CHECK_IN(x.t());
  } catch (const std::exception&) {
    return numbers(1);
  }
  return numbers(0);
}

CASE(macro_argument) {
  NEED(x.size(0) > 0);
  return numbers(TWICE(x.size(1)), TWICE(ROWS(n)), ROWS(x.t()));
}

CASE(comma_in_macro_argument) {
  TORCH_CHECK((always<float, int>()), "use torch::zeros and x.size(0)");
  return numbers(TWICE((x.accessor<float, 2>()[1][2])), TWICE(x.transpose(0, 1).size(0)));
}

CASE(pasted_name) { return numbers(get_columns(x)); }

CASE(expansions_disagree) {
  const auto accessor = x.accessor<float, 2>();
  const Box box;
  return numbers(ROWS(x), ROWS(box), ROWS(accessor), HALVE(7), HALVE(n).sum().item<double>(),
                 FIRST(box), FIRST(x).numel());
}

CASE(home_made_dispatch) {
  const auto half = x.to(at::kHalf);
  double first = 0;
  AT_DISPATCH_MY_TYPES(half.scalar_type(), first = half.data_ptr<T>()[1] + int(sizeof(T)))
  return numbers(first);
}

CASE(dispatch_lambda) {
  return AT_DISPATCH_ALL_TYPES(n.scalar_type(), "case", [&] {
    return numbers(n.data_ptr<scalar_t>()[n.stride(0)], sizeof(scalar_t));
  });
}

#define IS_ON(t, where) (t.device().type() == at::k##where)
#define IS_OF(t, name) (t.scalar_type() == at::ScalarType::name && t.dtype() == torch::k##name)

CASE(name_supplied_by_a_macro) {
  return numbers(IS_ON(x, CPU), IS_ON(x, CUDA), IS_OF(x, Float), IS_OF(x, Long), IS_OF(n, Long));
}

#define CALL(o, m) ((o).m())
#define CALL_WITH(o, m, ...) o.m(__VA_ARGS__)
#define CALL_BACKWARDS(o, m, a, b) o.m(b, a)
#define ONE_MORE(t, m) (t.m(0) + 1)
#define APPLY_TWICE(f, t) torch::f(torch::f(t))

CASE(member_named_by_a_macro) {
  const std::vector<int> plain = {4, 5};
  int calls = 0;
  const auto counted = [&] { return ++calls, x; };
  const auto once = CALL(counted(), numel);
  return numbers(CALL(x, numel), CALL(x.t(), dim), CALL(plain, size), CALL_WITH(x, size, -1), once,
                 calls, TWICE(CALL_WITH(n, narrow, 0, 1, 2).size(0)), ONE_MORE(x, size),
                 ONE_MORE(x.t(), stride), CALL_BACKWARDS(x, select, 2, 1).numel());
}

CASE(function_named_by_a_macro) {
  return numbers(APPLY_TWICE(neg, x).sum().item<double>(), APPLY_TWICE(abs, x).sum().item<double>());
}
