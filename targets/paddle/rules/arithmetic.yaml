# Elementwise arithmetic and functions.
version: 1
rules:
  - id: maths.add
    function: [at::add, at::sub, at::mul, at::div, at::floor_divide, at::fmod, at::atan2]
    method:
      [at::Tensor::add, at::Tensor::sub, at::Tensor::mul, at::Tensor::div, at::Tensor::floor_divide,
       at::Tensor::fmod, at::Tensor::atan2]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.add(y)
      - at::add(x, y, 0.5)
      - xi.add(3, 2)
      - xi.add(xl, 0.5)
      - x.add(y, true)
      - x.sub(v, 2)
      - torch::sub(xd, 0.1)
      - x.mul(y)
      - at::mul(xh, f0)
      - x.div(y)
      - at::div(xi, 2)
      - xi.div(2, "floor")
      - xl.div(xi, "trunc")
      - x.div(y, "trunc")
      - x.div(0.1, "floor")
      - xi.div(0, "trunc")
      - x.div(y, "up")
      - xi.div(xl, std::nullopt)
      - xi.floor_divide(xc)
      - at::floor_divide(xh, 0.5)
      - x.fmod(y)
      - at::fmod(xi, 4)
      - nans.fmod(2)
      - x.atan2(v)
      - at::atan2(xi, xl)

  - id: maths.add_
    method:
      [at::Tensor::add_, at::Tensor::sub_, at::Tensor::mul_, at::Tensor::div_,
       at::Tensor::floor_divide_, at::Tensor::remainder_, at::Tensor::fmod_, at::Tensor::pow_,
       at::Tensor::atan2_]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.add_(y)
      - strided.add_(v, 2)
      - x.select(1, 2).add_(1)
      - x.add_(1).mul_(2).sub_(y).div_(3)
      - "{ const at::Tensor fixed = x; fixed.add_(1); return x; }"
      - "{ at::Tensor& same = x.add_(1); return &same == &x; }"
      - x.narrow(0, 0, 2).add_(x.narrow(0, 1, 2))
      - x.narrow(1, 0, 3).add_(x.narrow(1, 0, 3).clone().t())
      - f0.add_(one)
      - hollow.add_(1)
      - xi.add_(x)
      - xb.sub_(0.5)
      - nhwc.mul_(image)
      - xi.div_(2, "floor")
      - xi.floor_divide_(2)
      - xl.remainder_(4)
      - x.fmod_(0.5)
      - pos.pow_(y)
      - xt.pow_(2)
      - xi.pow_(0.5)
      - x.atan2_(v)

  - id: maths.rsub
    function: at::rsub
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::rsub(xi, 2.5)
      - at::rsub(x, y, 2)

  # With a number first, the function promotes and the operator does not.
  - id: maths.remainder
    function: at::remainder
    method: at::Tensor::remainder
    unless: {self: [bool, integer, floating, Scalar]}
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.remainder(y)
      - at::remainder(xc, -4)
      - xh.remainder(0.3)
      - mask.remainder(mask)

  - id: maths.pow
    function: at::pow
    method: at::Tensor::pow
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.pow(2)
      - x.pow(3)
      - pos.pow(y)
      - nans.pow(0.5)
      - pos.pow(-0.5)
      - xd.abs().pow(0.1)
      - at::pow(2, xt)
      - xi.pow(0)
      - xi.pow(1.0)
      - xl.pow(21)
      - xi.pow(xl)
      - xu.pow(3)
      - xi.pow(-1)
      - mask.pow(2)
      - xh.pow(3)
      - "{ at::Half two = 2; return x.pow(pow(two, two)); }"

  - id: maths.addcmul
    function: [at::addcmul, at::addcdiv]
    method: [at::Tensor::addcmul, at::Tensor::addcdiv, at::Tensor::addcmul_, at::Tensor::addcdiv_]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.addcmul(y, v)
      - at::addcmul(xi, xl, xs, 2)
      - xh.addcmul(xh, xh, 0.5)
      - x.addcdiv(y, pos, -0.1)
      - at::addcdiv(x, xi, xl)
      - strided.addcmul_(x, y, 2)
      - xt.addcdiv_(x, pos)

  - id: maths.root
    function:
      [at::sqrt, at::rsqrt, at::reciprocal, at::square, at::sqrt_, at::rsqrt_, at::reciprocal_,
       at::square_]
    method:
      [at::Tensor::sqrt, at::Tensor::rsqrt, at::Tensor::reciprocal, at::Tensor::square,
       at::Tensor::sqrt_, at::Tensor::rsqrt_, at::Tensor::reciprocal_, at::Tensor::square_]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - pos.sqrt()
      - at::sqrt(xu)
      - nans.sqrt()
      - xd.sqrt()
      - permuted.abs().sqrt()
      - hollow.sqrt()
      - at::rsqrt(xh)
      - xi.reciprocal()
      - xs.square()
      - pos.sqrt_()
      - pos.rsqrt_()
      - strided.reciprocal_()
      - x.square_()
      - xi.sqrt_()

  - id: maths.exponential
    function:
      [at::exp, at::expm1, at::log, at::log1p, at::log2, at::log10, at::exp_, at::expm1_, at::log_,
       at::log1p_, at::log2_, at::log10_]
    method:
      [at::Tensor::exp, at::Tensor::expm1, at::Tensor::log, at::Tensor::log1p, at::Tensor::log2,
       at::Tensor::log10, at::Tensor::exp_, at::Tensor::expm1_, at::Tensor::log_,
       at::Tensor::log1p_, at::Tensor::log2_, at::Tensor::log10_]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.exp()
      - nans.exp() == 0
      - (xd * 400).exp() == 0
      - at::exp(xb)
      - xi.expm1()
      - nans.log()
      - at::log(mask)
      - pos.log1p()
      - xu.log2()
      - pos.log10()
      - xt.exp_()
      - x.expm1_()
      - pos.log_()
      - pos.log1p_()
      - pos.log2_()
      - pos.log10_()

  - id: maths.trigonometry
    function:
      [at::sin, at::cos, at::tan, at::asin, at::acos, at::atan, at::sinh, at::cosh, at::tanh,
       at::sin_, at::cos_, at::tanh_]
    method:
      [at::Tensor::sin, at::Tensor::cos, at::Tensor::tan, at::Tensor::asin, at::Tensor::acos,
       at::Tensor::atan, at::Tensor::sinh, at::Tensor::cosh, at::Tensor::tanh, at::Tensor::sin_,
       at::Tensor::cos_, at::Tensor::tan_, at::Tensor::asin_, at::Tensor::acos_, at::Tensor::atan_,
       at::Tensor::sinh_, at::Tensor::cosh_, at::Tensor::tanh_]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.sin()
      - at::cos(xi)
      - xd.tan()
      - x.asin()
      - x.acos()
      - nans.atan()
      - xh.sinh()
      - x.cosh()
      - nans.tanh()
      - x.sin_().cos_().tan_().atan_()
      - x.tanh_().asin_().sinh_().cosh_()
      - x.acos_()

  - id: maths.activation
    function: [at::sigmoid, at::relu, at::erf, at::sigmoid_, at::relu_, at::erf_]
    method:
      [at::Tensor::sigmoid, at::Tensor::relu, at::Tensor::erf, at::Tensor::sigmoid_,
       at::Tensor::relu_, at::Tensor::erf_]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - nans.sigmoid()
      - at::sigmoid(xh)
      - nans.relu()
      - torch::relu(xc)
      - mask.relu()
      - x.erf()
      - x.sigmoid_()
      - at::relu_(strided)
      - x.erf_()

  - id: maths.sign
    function: [at::abs, at::neg, at::sign, at::abs_, at::neg_]
    method:
      [at::Tensor::abs, at::Tensor::neg, at::Tensor::sign, at::Tensor::abs_, at::Tensor::neg_,
       at::Tensor::sign_]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.abs()
      - at::abs(xc)
      - xb.abs()
      - nans.abs()
      - xt.neg()
      - nans.sign()
      - xu.sign()
      - mask.sign()
      - strided.abs_()
      - xl.neg_()
      - x.sign_()
      - undefined.abs()

  - id: maths.rounding
    function:
      [at::floor, at::ceil, at::round, at::trunc, at::floor_, at::ceil_, at::round_, at::trunc_]
    method:
      [at::Tensor::floor, at::Tensor::ceil, at::Tensor::round, at::Tensor::trunc,
       at::Tensor::floor_, at::Tensor::ceil_, at::Tensor::round_, at::Tensor::trunc_]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.floor()
      - at::ceil(xh)
      - (ties + 0.5).round()
      - nans.trunc()
      - xi.floor()
      - mask.ceil()
      - x.round(2)
      - at::round(xd * 100, -1)
      - xh.round_(1)
      - xi.round(1)
      - x.floor_()
      - x.ceil_()
      - x.round_()
      - x.trunc_()

  - id: maths.result_type
    function: at::result_type
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::result_type(xi, x)
      - at::result_type(xh, d0)
      - at::result_type(xu, 1.5)
      - at::result_type(1, mask)
      - at::result_type(true, 2)

  - id: maths.linspace
    function: at::linspace
    overloads: ["Scalar, Scalar, int64_t, TensorOptions"]
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::linspace(0, 1, 7)
      - torch::linspace(-1.5, 4, 4, xd.options())
      - at::linspace(0.9, 10, 4, at::kLong)
      - at::linspace(3, 9, 1)
      - at::linspace(3, 9, 0)
      - at::linspace(3, 9, -1)
