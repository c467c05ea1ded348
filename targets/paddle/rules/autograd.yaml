# Autograd functions in C++. The examples show values; tests/operators compares the gradients.
version: 1
rules:
  - id: autograd.function
    type: torch::autograd::Function
    to: opferry::AutogradFunction
    caveat: >-
      backward gives first derivatives only, and throws under create_graph=True. Paddle also runs
      Tensor.backward() through it only once, whatever retain_graph says.
    include: opferry/autograd.h
    examples:
      - |
        {
          using namespace torch::autograd;
          struct Negate : Function<Negate> {
            static Variable forward(AutogradContext*, Variable t) { return -t; }
            static variable_list backward(AutogradContext*, variable_list g) { return {-g[0]}; }
          };
          return Negate::apply(x);
        }

  - id: autograd.types
    type:
      - torch::autograd::AutogradContext
      - torch::autograd::variable_list
      - torch::autograd::tensor_list
    to: opferry::$name
    include: opferry/autograd.h
    examples:
      - torch::autograd::variable_list{x, undefined}

  - id: autograd.members
    function: torch::autograd::Function::apply
    method:
      - torch::autograd::AutogradContext::get_saved_variables
      - torch::autograd::AutogradContext::mark_dirty
      - torch::autograd::AutogradContext::mark_non_differentiable
      - torch::autograd::AutogradContext::needs_input_grad
      - torch::autograd::AutogradContext::save_for_backward
      - torch::autograd::AutogradContext::set_materialize_grads
      - ska::flat_hash_map::at
      - ska::flat_hash_map::clear
      - ska::flat_hash_map::count
      - ska::flat_hash_map::emplace
      - ska::flat_hash_map::empty
      - ska::flat_hash_map::erase
      - ska::flat_hash_map::size
    field: torch::autograd::AutogradContext::saved_data
    operator: ska::flat_hash_map::operator[]
    keep: true
    examples:
      - |
        {
          using namespace torch::autograd;
          struct Scale : Function<Scale> {
            static variable_list forward(AutogradContext* ctx, Variable t, Variable out, double k) {
              ctx->saved_data["k"] = k;
              ctx->saved_data.emplace("rows", t.size(0));
              out.copy_(t * ctx->saved_data.at("k").toDouble());
              Variable count = at::full({}, int64_t(ctx->saved_data.count("rows") + ctx->saved_data.size()));
              ctx->saved_data.erase("rows");
              ctx->save_for_backward({t});
              ctx->mark_dirty({out});
              ctx->mark_non_differentiable({count});
              ctx->set_materialize_grads(false);
              return {out, count};
            }
            static tensor_list backward(AutogradContext* ctx, tensor_list g) {
              const bool wanted = any_variable_requires_grad(ctx->get_saved_variables());
              return {wanted && ctx->needs_input_grad(0) ? g[0] : Variable(), {}, {}};
            }
          };
          return Scale::apply(x, y, 1.5);
        }

  - id: autograd.any_requires_grad
    function: torch::autograd::any_variable_requires_grad
    to: opferry::any_variable_requires_grad($args)
    include: opferry/autograd.h
    examples:
      - torch::autograd::any_variable_requires_grad({x, undefined})

  - id: autograd.grad_mode
    type: at::GradMode
    to: opferry::GradMode
    include: opferry/autograd.h
    examples:
      - |
        {
          const bool before = at::GradMode::is_enabled();
          const torch::NoGradGuard guard;
          return std::make_tuple(before, torch::GradMode::is_enabled());
        }

  - id: autograd.grad_mode_query
    function: at::GradMode::is_enabled
    keep: true
    examples:
      - at::GradMode::is_enabled()

  # On the way to or from an autograd function. Any other call there is unsupported.
  - id: autograd.recorded
    function: [at::clone, at::narrow, at::permute, at::reshape, at::t, at::unsqueeze]
    method:
      - at::Tensor::clone
      - at::Tensor::contiguous
      - at::Tensor::expand_as
      - at::Tensor::narrow
      - at::Tensor::permute
      - at::Tensor::reshape
      - at::Tensor::reshape_as
      - at::Tensor::t
      - at::Tensor::type_as
      - at::Tensor::unsqueeze
      - at::Tensor::view_as
    when: {self: recorded}
    to: opferry::recorded::$name($self, $args)
    include: opferry/autograd/recorded.h
    examples:
      - |
        {
          using namespace torch::autograd;
          struct Negate : Function<Negate> {
            static Variable forward(AutogradContext*, Variable t) { return -t; }
            static variable_list backward(AutogradContext*, variable_list g) { return {-g[0]}; }
          };
          return [](const at::Tensor& a, const at::Tensor& b) {
            const auto t = a.t().contiguous().reshape({3, 4}).type_as(b).unsqueeze(0).permute({2, 0, 1});
            return Negate::apply(t.reshape_as(b).view_as(b).narrow(0, 1, 1)).expand_as(b).clone();
          }(x, xd);
        }

  - id: autograd.recorded_by_index
    function: [at::flatten, at::select, at::slice, at::squeeze, at::transpose]
    method:
      - at::Tensor::flatten
      - at::Tensor::select
      - at::Tensor::slice
      - at::Tensor::squeeze
      - at::Tensor::transpose
    overloads: ["", int64_t, "int64_t, int64_t", "int64_t, optional<int64_t>, optional<int64_t>, int64_t"]
    when: {self: recorded}
    to: opferry::recorded::$name($self, $args)
    include: opferry/autograd/recorded.h
    examples:
      - |
        {
          using namespace torch::autograd;
          struct Negate : Function<Negate> {
            static Variable forward(AutogradContext*, Variable t) { return -t; }
            static variable_list backward(AutogradContext*, variable_list g) { return {-g[0]}; }
          };
          return [](const at::Tensor& a) {
            return Negate::apply(a.transpose(0, 1).slice(0, 1, 2).squeeze(0).flatten().select(0, 1));
          }(cube);
        }

  - id: autograd.recorded_by_sizes
    method: [at::Tensor::expand, at::Tensor::view]
    overloads: [IntArrayRef, "IntArrayRef, bool"]
    when: {self: recorded}
    to: opferry::recorded::$name($self, $args)
    include: opferry/autograd/recorded.h
    examples:
      - |
        {
          using namespace torch::autograd;
          struct Negate : Function<Negate> {
            static Variable forward(AutogradContext*, Variable t) { return -t; }
            static variable_list backward(AutogradContext*, variable_list g) { return {-g[0]}; }
          };
          return [](const at::Tensor& a) { return Negate::apply(a.view({-1})).expand({2, 12}); }(x);
        }

  - id: autograd.recorded_cast
    method: [at::Tensor::to, at::Tensor::toType]
    when: {self: recorded}
    to: opferry::recorded::to($self, $args)
    include: opferry/autograd/recorded.h
    examples:
      - |
        {
          using namespace torch::autograd;
          struct Negate : Function<Negate> {
            static Variable forward(AutogradContext*, Variable t) { return -t; }
            static variable_list backward(AutogradContext*, variable_list g) { return {-g[0]}; }
          };
          return [](const at::Tensor& a) { return Negate::apply(a.to(at::kFloat)); }(xh);
        }
