# Arithmetic and comparisons, which launch code does on tensors of lengths and offsets.
version: 1
rules:
  - id: ffi.arithmetic
    function: [at::add, at::sub, at::mul, at::div, at::floor_divide, at::neg]
    method:
      - at::Tensor::add
      - at::Tensor::sub
      - at::Tensor::mul
      - at::Tensor::div
      - at::Tensor::floor_divide
      - at::Tensor::neg
    to: opferry::$name($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xi.add(xl, 3)
      - at::add(xt, v, 0.5)
      - xh.add(xh, 0.3)
      - xi.add(1, 0.5)
      - xc.add(1, 300)
      - xl.sub(xi, 2)
      - at::sub(xu, 200)
      - xc.mul(xc).mul(xc)
      - at::div(xi, 2)
      - xi.div(2, "floor")
      - xl.div(xi, "trunc")
      - x.div(y, "trunc")
      - x.div(0.1, "floor")
      - nans.div(y, "floor")
      - x.div(0, "floor")
      - xi.div(0, "trunc")
      - xi.div(2, "up")
      - xi.floor_divide(xc)
      - at::floor_divide(xh, 0.5)
      - mask.floor_divide(mask)
      - at::full({2}, INT64_MIN, at::kLong).floor_divide(-3)
      - xs.neg()
      - gpu: xl.cuda().add(xi.cuda(), 3).div(-4, "floor").mul(l0).cpu()
      - gpu: xt.cuda().div(v.cuda()).sub(0.5).floor_divide(0.25).cpu()

  # With a number first, the function promotes and the operator does not.
  - id: ffi.remainder
    function: at::remainder
    method: at::Tensor::remainder
    unless: {self: [bool, integer, floating, Scalar]}
    to: opferry::$name($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xl.remainder(4)
      - at::remainder(xc, xi)
      - nans.remainder(y)
      - xh.remainder(0.3)
      - gpu: xi.cuda().remainder(-4).cpu()

  - id: ffi.arithmetic_
    method:
      - at::Tensor::sub_
      - at::Tensor::mul_
      - at::Tensor::div_
      - at::Tensor::floor_divide_
      - at::Tensor::remainder_
    to: opferry::$name($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xi.sub_(1).mul_(xl).div_(2, "floor").remainder_(5).floor_divide_(2)
      - strided.sub_(v, 2)
      - xi.div_(2)
      - v.mul_(x)
      - expanded.sub_(1)
      - x.narrow(0, 0, 2).mul_(x.narrow(0, 1, 2))
      - gpu: xl.cuda().t().sub_(1).mul_(3).cpu()

  - id: ffi.compare
    function: [at::eq, at::ne, at::lt, at::le, at::gt, at::ge]
    method:
      - at::Tensor::eq
      - at::Tensor::ne
      - at::Tensor::lt
      - at::Tensor::le
      - at::Tensor::gt
      - at::Tensor::ge
    to: opferry::$name($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - ties.eq(1)
      - nans.ne(nans)
      - at::lt(xu, xc)
      - ties.le(l0)
      - xt.gt(y)
      - xi.ge(2.5)
      - gpu: nans.cuda().ge(v.cuda()).ne(mask.cuda()).cpu()

  - id: ffi.maximum
    function: [at::maximum, at::minimum]
    method: [at::Tensor::maximum, at::Tensor::minimum]
    to: opferry::$name($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - nans.maximum(x)
      - at::minimum(x, nans)
      - xi.minimum(l0)
      - mask.maximum(xi > 0)
      - gpu: nans.cuda().maximum(x.cuda()).cpu()

  - id: ffi.max.of_two
    function: at::max
    method: at::Tensor::max
    overloads: [Tensor]
    to: opferry::maximum($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - at::max(xl, xi)
      - nans.max(v)

  - id: ffi.min.of_two
    function: at::min
    method: at::Tensor::min
    overloads: [Tensor]
    to: opferry::minimum($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - at::min(xl, xi)
      - nans.min(v)

  - id: ffi.clamp
    function: [at::clamp, at::clamp_min, at::clamp_max]
    method: [at::Tensor::clamp, at::Tensor::clamp_min, at::Tensor::clamp_max]
    overloads: ["optional<Scalar>, optional<Scalar>", Scalar]
    to: opferry::$name($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xi.clamp(-2, 3)
      - xl.clamp(3, -2)
      - at::clamp(xi, std::nullopt, 0.5)
      - nans.clamp_min(0)
      - xt.clamp_max(0.1)
      - xc.clamp_max(300)
      - gpu: xi.cuda().clamp(-2, 3).cpu()

  - id: ffi.operator.plus
    operator: at::Tensor::operator+
    to: opferry::add($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xi + 1
      - 2.5 + xu
      - xh + xb
      - xi + d0
      - xc + xu
      - mask + mask
      - col + v
      - xt + y
      - nhwc + image
      - hollow + v
      - f0 + 1
      - xl + 9007199254740993L
      - xi + INT32_MAX
      - x + w
      - x + undefined
      - gpu: (xh.cuda() + 0.1).cpu()

  - id: ffi.operator.negate
    operator: at::Tensor::operator-
    params: []
    to: opferry::neg($self)
    include: opferry/ops/arithmetic.h
    examples:
      - -xl
      - -xu
      - -mask

  - id: ffi.operator.minus
    operator: at::Tensor::operator-
    to: opferry::sub($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xl.slice(1, 1) - xl.slice(1, 0, -1)
      - xu - xu[0]
      - 2.5 - xi
      - 300 - xc
      - mask - mask

  - id: ffi.operator.times
    operator: at::Tensor::operator*
    to: opferry::mul($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xs * xc
      - xi * 0.5
      - 0.1 * xh
      - mask * 3
      - strided * expanded
      - permuted * v

  - id: ffi.operator.divide
    operator: at::Tensor::operator/
    to: opferry::div($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xi / xl
      - xl / 0
      - 1 / xd
      - 1 / xi
      - xh / 70000

  - id: ffi.operator.modulo
    operator: at::Tensor::operator%
    to: opferry::remainder($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xi % -3
      - 7 % xl
      - xi % 0
      - x % 0

  - id: ffi.operator.and
    operator: at::Tensor::operator&
    to: opferry::bitwise_and($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - (xi > 0) & mask
      - 6 & xu
      - x & y
      - gpu: ((xi.cuda() > 0) & mask.cuda()).cpu()

  - id: ffi.operator.or
    operator: at::Tensor::operator|
    to: opferry::bitwise_or($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xc | 8
      - (xi < 0) | mask

  - id: ffi.operator.equal
    operator: at::Tensor::operator==
    to: opferry::eq($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - nans == nans
      - 2 == xi

  - id: ffi.operator.not_equal
    operator: at::Tensor::operator!=
    to: opferry::ne($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - ties != 1
      - -1 != xl

  - id: ffi.operator.less
    operator: at::Tensor::operator<
    to: opferry::lt($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xi < xl
      - 0 < xt

  - id: ffi.operator.less_equal
    operator: at::Tensor::operator<=
    to: opferry::le($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - nans <= nans
      - 1 <= ties

  - id: ffi.operator.greater
    operator: at::Tensor::operator>
    to: opferry::gt($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xl + (1L << 60) > (1L << 60)
      - 1 > ties

  - id: ffi.operator.greater_equal
    operator: at::Tensor::operator>=
    to: opferry::ge($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - ties >= 1
      - 1 >= ties

  - id: ffi.operator.plus_assign
    operator: at::Tensor::operator+=
    to: opferry::add_($self, $args)
    include: opferry/ops.h
    examples:
      - xi += 1
      - x[1] += v

  - id: ffi.operator.minus_assign
    operator: at::Tensor::operator-=
    to: opferry::sub_($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xl -= xl[0].clone()

  - id: ffi.operator.times_assign
    operator: at::Tensor::operator*=
    to: opferry::mul_($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - xi *= xl
      - mask *= 2

  - id: ffi.operator.divide_assign
    operator: at::Tensor::operator/=
    to: opferry::div_($self, $args)
    include: opferry/ops/arithmetic.h
    examples:
      - x /= xi
