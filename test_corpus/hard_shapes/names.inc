namespace at {
class Tensor;
inline int64_t my_helper(const Tensor& t) { return t.size(0) * 10; }
}  // namespace at

template <class T>
struct Wide {
  using type = T;
};
template <>
struct Wide<at::Half> {
  using type = float;
};

template <class T>
static int64_t rows(const T& t) {
  return t.size(0);
}

template <class T, class Tensor>
static T first(Tensor* t) {
  return t->template data_ptr<T>()[1];
}

template <int Dim>
static int64_t checked_size(torch::Tensor t) {
  TORCH_CHECK(t.dim() > Dim, "too few");
  return t.size(Dim);
}

template <class T>
T* never_instantiated(const torch::Tensor& like, T count) {
  return torch::zeros({count}, like.options()).template data_ptr<T>();
}

CASE(instantiations_disagree) { return numbers(rows(x), rows(Box())); }

CASE(dependent_receiver) { return numbers(first<float>(&x), first<int64_t>(&n), checked_size<1>(x)); }

CASE(generic_lambda) {
  std::vector<at::Tensor> all = {x, n};
  int64_t total = 0;
  std::for_each(all.begin(), all.end(), [&](const auto& t) { total += t.size(-1); });
  return numbers(total);
}

CASE(traits) { return numbers(sizeof(Wide<c10::Half>::type), sizeof(Wide<double>::type)); }

CASE(same_name_other_type) {
  const Box box;
  return numbers(box.size(1), box.dim(), box.device(), x.size(1), x.dim());
}

CASE(using_directive) {
  using namespace torch;
  using namespace torch::indexing;
  const Tensor filled = floor(x).to(kInt32);
  return elements(filled + x.index({Slice(None, 1), Slice()}));
}

CASE(using_declaration_and_alias) {
  using at::zeros_like;
  using c10::optional;
  using torch::Tensor;
  using Brain = at::BFloat16;
  namespace t = torch;
  const optional<Tensor> maybe = zeros_like(x, t::kDouble);
  return numbers(maybe->size(1), maybe.value().element_size(), Brain(1.00390625f) + Brain(1));
}

CASE(reopened_namespace) { return numbers(at::my_helper(x), last_size(x)); }

CASE(tuples_and_auto) {
  const auto [values, indices] = x.max(1);
  auto copy = values.contiguous();
  return numbers(copy[0].item<float>(), indices[-1].item<int>());
}

CASE(deprecated_spellings) { return numbers(x.type().is_cuda(), x.data<float>()[2]); }

template <class T>
static int64_t imported(const at::optional<T>& value) {
  using namespace at;
  using c10::optional;
  const optional<T> copy = value;
  return ones({*copy}).numel();
}

CASE(imports_in_a_template) { return numbers(imported<int64_t>(5)); }
