# The `_out` forms of the common operators. A rarer operator has its own beside it.
version: 1
rules:
  - id: out.arithmetic
    function:
      [at::add_out, at::sub_out, at::mul_out, at::div_out, at::floor_divide_out, at::fmod_out,
       at::pow_out, at::atan2_out, at::addcmul_out, at::addcdiv_out, at::maximum_out,
       at::minimum_out]
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::add_out(y, x, v)
      - at::sub_out(strided, x, y, 2)
      - at::mul_out(x, x, x)
      - at::div_out(xd, xi, xl)
      - at::div_out(xi, xi, xl)
      - at::div_out(xl, xi, xc, "floor")
      - "{ auto out = at::empty({0}); return at::add_out(out, xt, v); }"
      - "{ auto out = image.clone(); return at::add_out(out, x, y); }"
      - "{ auto out = x.narrow(0, 0, 2); return at::add_out(out, x.narrow(0, 1, 2), v); }"
      - at::add_out(v, v, x)
      - at::add_out(expanded, x, y)
      - at::add_out(undefined, x, y)
      - at::floor_divide_out(xl, xi, xc)
      - at::fmod_out(y, x, 0.5)
      - at::pow_out(y, 2, x)
      - at::pow_out(xd, xi, 2)
      - at::atan2_out(xt, x, y)
      - at::addcmul_out(y, x, x, v, 2)
      - at::addcdiv_out(y, y, x, pos)
      - at::maximum_out(y, nans, x)
      - at::minimum_out(xd, xi, xl)

  - id: out.remainder
    function: at::remainder_out
    overloads: ["Tensor, Tensor, Tensor", "Tensor, Tensor, Scalar"]
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::remainder_out(xl, xi, 4)

  - id: out.function
    function:
      [at::sqrt_out, at::rsqrt_out, at::reciprocal_out, at::square_out, at::exp_out, at::expm1_out,
       at::log_out, at::log1p_out, at::log2_out, at::log10_out, at::sin_out, at::cos_out,
       at::tan_out, at::asin_out, at::acos_out, at::atan_out, at::sinh_out, at::cosh_out,
       at::tanh_out, at::erf_out, at::sigmoid_out, at::abs_out, at::neg_out, at::sign_out,
       at::floor_out, at::ceil_out, at::round_out, at::trunc_out]
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::sqrt_out(y, pos)
      - at::rsqrt_out(y, pos)
      - at::reciprocal_out(y, pos)
      - at::square_out(y, pos)
      - at::exp_out(y, pos)
      - at::expm1_out(y, pos)
      - at::log_out(y, pos)
      - at::log1p_out(y, pos)
      - at::log2_out(y, pos)
      - at::log10_out(y, pos)
      - at::sin_out(y, pos)
      - at::cos_out(y, pos)
      - at::tan_out(y, pos)
      - at::asin_out(y, pos)
      - at::acos_out(y, pos)
      - at::atan_out(y, pos)
      - at::sinh_out(y, pos)
      - at::cosh_out(y, pos)
      - at::tanh_out(y, pos)
      - at::erf_out(y, pos)
      - at::sigmoid_out(y, pos)
      - at::sqrt_out(xh, xu)
      - at::sqrt_out(xl, xu)
      - at::abs_out(strided, x)
      - at::neg_out(strided, x)
      - at::sign_out(strided, x)
      - at::floor_out(strided, x)
      - at::ceil_out(strided, x)
      - at::round_out(strided, x)
      - at::trunc_out(strided, x)
      - at::abs_out(xd, x)

  - id: out.compare
    function:
      [at::eq_out, at::ne_out, at::lt_out, at::le_out, at::gt_out, at::ge_out, at::logical_and_out,
       at::logical_or_out, at::logical_xor_out, at::logical_not_out, at::bitwise_and_out,
       at::bitwise_or_out, at::bitwise_xor_out, at::bitwise_not_out]
    overloads: ["Tensor, Tensor", "Tensor, Tensor, Tensor", "Tensor, Tensor, Scalar"]
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::eq_out(mask, ties, 1)
      - at::ne_out(mask, ties, 1)
      - at::lt_out(mask, ties, 1)
      - at::le_out(mask, ties, 1)
      - at::gt_out(xi, x, y)
      - at::ge_out(x, x, y)
      - at::logical_and_out(xc, ties, mask)
      - at::logical_or_out(xc, ties, mask)
      - at::logical_xor_out(xc, ties, mask)
      - at::logical_not_out(mask, ties)
      - at::bitwise_and_out(xl, xi, xc)
      - at::bitwise_or_out(xl, xi, xc)
      - at::bitwise_xor_out(xl, xi, xc)
      - at::bitwise_not_out(xi, xi)
      - at::bitwise_not_out(xl, xi)

  - id: out.clamp
    function: [at::clamp_out, at::clamp_min_out, at::clamp_max_out, at::where_out]
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::clamp_out(y, x, -1, 1)
      - at::clamp_out(xd, x, 0)
      - at::clamp_out(xd, x, v, pos)
      - at::clamp_min_out(x, x, 0)
      - at::clamp_max_out(y, x, v)
      - at::where_out(xt, mask, x, y)
      - at::where_out(xd, mask, x, y)

  - id: out.total
    function: [at::sum_out, at::mean_out, at::prod_out, at::cumsum_out, at::cumprod_out]
    overloads:
      - "Tensor, Tensor, OptionalIntArrayRef, bool, optional<ScalarType>"
      - "Tensor, Tensor, int64_t, bool, optional<ScalarType>"
      - "Tensor, Tensor, int64_t, optional<ScalarType>"
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::sum_out(v, x, 0)
      - at::sum_out(v, xh, {0})
      - at::sum_out(idx, x, 1)
      - at::sum_out(v, x, 0, false, at::kDouble)
      - "{ auto out = at::empty({0}); return at::sum_out(out, cube, {2, 0}, true); }"
      - at::mean_out(col, x, 1, true)
      - at::mean_out(v, xh, 0)
      - at::prod_out(v, xi, 0)
      - "{ auto ends = xi.narrow(1, 1, 3); at::cumsum_out(ends, xl.narrow(1, 0, 3), 1); return xi; }"
      - at::cumsum_out(xl, xl, 0)
      - at::cumprod_out(xd, x, 1)

  - id: out.extreme
    function:
      [at::max_out, at::min_out, at::amax_out, at::amin_out, at::argmax_out, at::argmin_out,
       at::all_out, at::any_out, at::sort_out, at::topk_out]
    overloads:
      - "Tensor, Tensor"
      - "Tensor, Tensor, Tensor"
      - "Tensor, Tensor, Tensor, int64_t, bool"
      - "Tensor, Tensor, IntArrayRef, bool"
      - "Tensor, Tensor, optional<int64_t>, bool"
      - "Tensor, Tensor, int64_t, bool"
      - "Tensor, Tensor, Tensor, int64_t, int64_t, bool, bool"
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::max_out(f0, x)
      - at::max_out(y, x, v)
      - "{ auto values = col.select(1, 0); at::max_out(values, idx, ties, 1); return values; }"
      - at::min_out(one, l0, x, 0, true)
      - at::min_out(v, xi, x, 0)
      - at::amax_out(v, cube, {0, 1})
      - at::amin_out(v, xd, 0)
      - at::argmax_out(idx, x, 1)
      - at::argmin_out(l0, x)
      - "{ auto out = at::empty({0}, at::kBool); return at::all_out(out, mask, 0); }"
      - "{ auto out = at::empty({0}, at::kBool); return at::any_out(out, mask); }"
      - at::sort_out(xt, picks, x)
      - at::topk_out(y, xl, x, 4, 1, false)

  - id: out.statistics
    function: [at::logsumexp_out, at::softmax_out, at::log_softmax_out, at::norm_out]
    overloads:
      - "Tensor, Tensor, IntArrayRef, bool"
      - "Tensor, Tensor, int64_t, optional<ScalarType>"
      - "Tensor, Tensor, optional<Scalar>, IntArrayRef, bool"
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::logsumexp_out(v, x, {0})
      - at::softmax_out(y, x, 1)
      - at::log_softmax_out(x, x, 0)
      - at::norm_out(v, x, 2, {0})

  - id: out.product
    function:
      [at::mm_out, at::bmm_out, at::matmul_out, at::mv_out, at::dot_out, at::outer_out,
       at::addmm_out, at::baddbmm_out]
    overloads: ["Tensor, Tensor, Tensor", "Tensor, Tensor, Tensor, Tensor, Scalar, Scalar"]
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - "{ auto out = y.narrow(1, 1, 2); return at::mm_out(out, x, w); }"
      - "{ auto out = at::empty({0}); torch::mm_out(out, x, w); return out; }"
      - "{ auto out = at::empty({3, 2}, at::kDouble); return at::mm_out(out, x, w); }"
      - "{ auto out = at::empty({2, 3, 3}); return at::bmm_out(out, cube, cube.transpose(1, 2)); }"
      - "{ auto out = at::empty({2, 3, 2}); return at::matmul_out(out, cube, w); }"
      - at::mv_out(v, x.t(), col.select(1, 0))
      - at::dot_out(f0, v, v)
      - at::outer_out(xd, idx, v)
      - "{ auto out = at::ones({3, 2}); return at::addmm_out(out, out, x, w, 2, 3); }"
      - "{ auto out = at::empty({0}); return at::baddbmm_out(out, col, cube, cube.transpose(1, 2)); }"

  - id: out.join
    function: [at::cat_out, at::stack_out]
    overloads: ["Tensor, ITensorListRef, int64_t", "Tensor, TensorList, int64_t"]
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - "{ auto out = at::empty({0}); return at::cat_out(out, {x, xi}, 1); }"
      - at::cat_out(xd, x.split(1))
      - at::cat_out(xi, {x})
      - at::cat_out(x, {x})
      - at::stack_out(permuted, {x, y})

  - id: out.index
    function:
      [at::index_select_out, at::gather_out, at::index_copy_out, at::masked_select_out,
       at::nonzero_out, at::tril_out, at::triu_out]
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::index_select_out(strided, x, 0, idx)
      - "{ auto out = at::empty({0}); return torch::index_select_out(out, xt, 1, idx); }"
      - at::index_select_out(xd, x, 0, idx)
      - at::index_select_out(x, x, 0, idx)
      - at::gather_out(xt, x, 1, picks)
      - at::index_copy_out(xt, x, 1, l0, col)
      - "{ auto out = at::empty({0}); return at::masked_select_out(out, x, mask); }"
      - "{ auto out = at::empty({0}, at::kLong); return at::nonzero_out(out, mask); }"
      - at::tril_out(y, x)
      - at::triu_out(xt, x, 1)

  - id: out.scatter_add
    function: at::scatter_add_out
    to: opferry::scatter_add_out($args)
    include: opferry/deterministic/scatter_add.h
    examples:
      - at::scatter_add_out(x, x, 0, picks, y)

  - id: out.index_add
    function: at::index_add_out
    to: opferry::index_add_out($args)
    include: opferry/deterministic/index_add.h
    examples:
      - at::index_add_out(xt, x, 0, idx, y, 2)

  - id: out.scatter
    function: at::scatter_out
    overloads:
      - "Tensor, Tensor, int64_t, Tensor, Tensor"
      - "Tensor, Tensor, int64_t, Tensor, Scalar"
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::scatter_out(y, x, 1, picks, 0)

  - id: out.stable_sort
    function: at::sort_out
    overloads: ["Tensor, Tensor, Tensor, optional<bool>, int64_t, bool"]
    params: [values, indices, input, stable, dim, descending]
    defaults: {dim: "-1"}
    ignore: [stable]
    to: opferry::sort_out($values, $indices, $input, $dim, $descending)
    include: opferry/ops.h
    examples:
      - at::sort_out(y, picks, ties, std::optional<bool>(true), 0)
