# The rarer elementwise functions.
version: 1
rules:
  - id: maths.special
    function:
      [at::asinh, at::acosh, at::atanh, at::lgamma, at::erfc, at::exp2, at::deg2rad, at::rad2deg,
       at::frac, at::signbit, at::isposinf, at::isneginf]
    method:
      [at::Tensor::asinh, at::Tensor::acosh, at::Tensor::atanh, at::Tensor::lgamma,
       at::Tensor::erfc, at::Tensor::exp2, at::Tensor::deg2rad, at::Tensor::rad2deg,
       at::Tensor::frac, at::Tensor::signbit, at::Tensor::isposinf, at::Tensor::isneginf,
       at::Tensor::asinh_, at::Tensor::acosh_, at::Tensor::atanh_, at::Tensor::lgamma_,
       at::Tensor::erfc_, at::Tensor::exp2_, at::Tensor::deg2rad_, at::Tensor::rad2deg_,
       at::Tensor::frac_]
    to: opferry::$name($self, $args)
    include: opferry/ops/special.h
    examples:
      - nans.asinh()
      - at::acosh(xu)
      - x.atanh()
      - xd.lgamma()
      - nans.erfc()
      - (xd * 3).erfc().log()
      - xi.exp2()
      - xt.deg2rad()
      - xh.rad2deg()
      - nans.frac()
      - xi.frac()
      - nans.nan_to_num(1).signbit()
      - xc.signbit()
      - nans.isposinf()
      - at::isneginf(nans)
      - xh.isposinf()
      - xi.isneginf()
      - pos.exp2_().acosh_().asinh_().erfc_().atanh_()
      - strided.rad2deg_().frac_().deg2rad_()
      - pos.lgamma_()

  - id: maths.nan_to_num
    function: [at::nan_to_num, at::nan_to_num_]
    method: [at::Tensor::nan_to_num, at::Tensor::nan_to_num_]
    to: opferry::$name($self, $args)
    include: opferry/ops/special.h
    examples:
      - nans.nan_to_num()
      - at::nan_to_num(nans.to(at::kHalf), 0.1, std::nullopt, -1)
      - nans.to(at::kBFloat16).nan_to_num()
      - xi.nan_to_num()
      - nans.nan_to_num_(1, 2, 3)

  - id: maths.fmax
    function: [at::fmax, at::fmin, at::copysign, at::hypot, at::logaddexp, at::lerp]
    method:
      [at::Tensor::fmax, at::Tensor::fmin, at::Tensor::copysign, at::Tensor::hypot,
       at::Tensor::logaddexp, at::Tensor::lerp, at::Tensor::copysign_, at::Tensor::hypot_,
       at::Tensor::lerp_]
    to: opferry::$name($self, $args)
    include: opferry/ops/special.h
    examples:
      - nans.fmax(x)
      - at::fmin(v, nans)
      - xi.fmax(xl)
      - v.copysign(x)
      - at::copysign(xi, -0.0)
      - nans.hypot(x)
      - at::hypot(xd * 1e300, xd * 1e299)
      - xi.hypot(xl)
      - nans.logaddexp(nans)
      - at::logaddexp(x * 100, v)
      - x.lerp(y, 0.3)
      - at::lerp(xh, -xh, 0.9)
      - v.lerp(x, pos)
      - x.lerp(xd, 0.5)
      - x.lerp(y, xd)
      - xi.lerp(xi, 1)
      - x.copysign_(y)
      - x.hypot_(v)
      - strided.lerp_(y, d0)

  - id: maths.shift
    function: [at::bitwise_left_shift, at::bitwise_right_shift]
    method:
      [at::Tensor::bitwise_left_shift, at::Tensor::bitwise_right_shift,
       at::Tensor::bitwise_left_shift_, at::Tensor::bitwise_right_shift_]
    to: opferry::$name($self, $args)
    include: opferry/ops/special.h
    examples:
      - xi.bitwise_left_shift(4)
      - at::bitwise_left_shift(1, xl * 9)
      - xu.bitwise_right_shift(picks)
      - at::bitwise_right_shift(xc, xc)
      - x.bitwise_left_shift(1)
      - xs.bitwise_left_shift_(14)
      - xl.bitwise_right_shift_(70)

  - id: maths.special_out
    function:
      [at::erfc_out, at::exp2_out, at::frac_out, at::nan_to_num_out, at::fmax_out, at::fmin_out,
       at::copysign_out, at::hypot_out, at::logaddexp_out, at::lerp_out, at::bitwise_left_shift_out,
       at::bitwise_right_shift_out]
    to: opferry::$name($args)
    include: opferry/ops/special.h
    examples:
      - at::erfc_out(y, x)
      - at::exp2_out(y, x)
      - at::frac_out(y, x)
      - at::nan_to_num_out(y, nans, 1)
      - at::fmax_out(xt, x, v)
      - at::fmin_out(xt, x, v)
      - at::copysign_out(xt, x, v)
      - at::hypot_out(xt, x, v)
      - at::logaddexp_out(xt, x, v)
      - at::lerp_out(x, x, y, 0.25)
      - at::bitwise_left_shift_out(xl, xi, 2)
      - at::bitwise_right_shift_out(xl, xi, 2)

  - id: maths.erfinv
    function: [at::erfinv, at::logit]
    method: [at::Tensor::erfinv, at::Tensor::logit, at::Tensor::erfinv_]
    to: opferry::$name($self, $args)
    include: opferry/ops/special.h
    examples:
      - (x / 3).erfinv()
      - ties.erfinv_()
      - (pos / 3).logit()
      - at::logit(x, 0.125)

  - id: maths.xlogy
    function: at::xlogy
    method: at::Tensor::xlogy
    overloads: ["Tensor", "Scalar"]
    unless: {self: [bool, integer, floating, Scalar]}
    to: opferry::$name($self, $args)
    include: opferry/ops/special.h
    examples:
      - ties.xlogy(nans)
      - at::xlogy(xi, 2)
