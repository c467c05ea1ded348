# Other names of an operator. The output uses the operator's usual name.
version: 1
rules:
  - id: alias.multiply
    function: at::multiply
    method: at::Tensor::multiply
    to: opferry::mul($self, $args)
    include: opferry/ops.h
    examples:
      - x.multiply(y)
      - at::multiply(xi, 2)

  - id: alias.subtract
    function: at::subtract
    method: at::Tensor::subtract
    to: opferry::sub($self, $args)
    include: opferry/ops.h
    examples:
      - x.subtract(y, 2)
      - at::subtract(xi, 2)

  - id: alias.divide
    function: [at::divide, at::true_divide]
    method: [at::Tensor::divide, at::Tensor::true_divide]
    to: opferry::div($self, $args)
    include: opferry/ops.h
    examples:
      - xi.divide(xl)
      - at::true_divide(xi, 2)

  - id: alias.clip
    function: at::clip
    method: at::Tensor::clip
    to: opferry::clamp($self, $args)
    include: opferry/ops.h
    examples:
      - x.clip(-1, 1)

  - id: alias.concat
    function: [at::concat, at::concatenate]
    overloads: ["TensorList, int64_t"]
    to: opferry::cat($args)
    include: opferry/ops.h
    examples:
      - at::concat({x, y}, 1)
      - at::concatenate({v, v})

  - id: alias.mul_
    method: at::Tensor::multiply_
    to: opferry::mul_($self, $args)
    include: opferry/ops.h
    examples:
      - x.multiply_(2)

  - id: alias.sub_
    method: at::Tensor::subtract_
    to: opferry::sub_($self, $args)
    include: opferry/ops.h
    examples:
      - x.subtract_(y)

  - id: alias.div_
    method: [at::Tensor::divide_, at::Tensor::true_divide_]
    to: opferry::div_($self, $args)
    include: opferry/ops.h
    examples:
      - x.divide_(y).true_divide_(2)

  - id: alias.clamp_
    method: at::Tensor::clip_
    to: opferry::clamp_($self, $args)
    include: opferry/ops.h
    examples:
      - x.clip_(0, 1)

  - id: alias.abs
    function: at::absolute
    method: at::Tensor::absolute
    to: opferry::abs($self, $args)
    include: opferry/ops.h
    examples:
      - xi.absolute()

  - id: alias.neg
    function: at::negative
    method: at::Tensor::negative
    to: opferry::neg($self, $args)
    include: opferry/ops.h
    examples:
      - at::negative(x)

  - id: alias.trunc
    function: at::fix
    method: at::Tensor::fix
    to: opferry::trunc($self, $args)
    include: opferry/ops.h
    examples:
      - x.fix()

  - id: alias.sign
    function: at::sgn
    method: at::Tensor::sgn
    to: opferry::sign($self, $args)
    include: opferry/ops.h
    examples:
      - x.sgn()

  - id: alias.asin
    function: at::arcsin
    method: at::Tensor::arcsin
    to: opferry::asin($self, $args)
    include: opferry/ops.h
    examples:
      - x.arcsin()

  - id: alias.acos
    function: at::arccos
    method: at::Tensor::arccos
    to: opferry::acos($self, $args)
    include: opferry/ops.h
    examples:
      - x.arccos()

  - id: alias.atan
    function: at::arctan
    method: at::Tensor::arctan
    to: opferry::atan($self, $args)
    include: opferry/ops.h
    examples:
      - x.arctan()

  - id: alias.atan2
    function: at::arctan2
    method: at::Tensor::arctan2
    to: opferry::atan2($self, $args)
    include: opferry/ops.h
    examples:
      - x.arctan2(y)

  - id: alias.ne
    function: at::not_equal
    method: at::Tensor::not_equal
    to: opferry::ne($self, $args)
    include: opferry/ops.h
    examples:
      - ties.not_equal(1)

  - id: alias.lt
    function: at::less
    method: at::Tensor::less
    to: opferry::lt($self, $args)
    include: opferry/ops.h
    examples:
      - ties.less(1)

  - id: alias.le
    function: at::less_equal
    method: at::Tensor::less_equal
    to: opferry::le($self, $args)
    include: opferry/ops.h
    examples:
      - ties.less_equal(1)

  - id: alias.gt
    function: at::greater
    method: at::Tensor::greater
    to: opferry::gt($self, $args)
    include: opferry/ops.h
    examples:
      - at::greater(ties, 1)

  - id: alias.ge
    function: at::greater_equal
    method: at::Tensor::greater_equal
    to: opferry::ge($self, $args)
    include: opferry/ops.h
    examples:
      - ties.greater_equal(1)

  - id: alias.bitwise_and
    function: at::__and__
    method: at::Tensor::__and__
    to: opferry::bitwise_and($self, $args)
    include: opferry/ops.h
    examples:
      - xi.__and__(xl)

  - id: alias.bitwise_or
    function: at::__or__
    method: at::Tensor::__or__
    to: opferry::bitwise_or($self, $args)
    include: opferry/ops.h
    examples:
      - mask.__or__(x > 0)

  - id: alias.bitwise_xor
    function: at::__xor__
    method: at::Tensor::__xor__
    to: opferry::bitwise_xor($self, $args)
    include: opferry/ops.h
    examples:
      - xi.__xor__(5)

  - id: alias.bitwise_left_shift
    function: at::__lshift__
    method: at::Tensor::__lshift__
    to: opferry::bitwise_left_shift($self, $args)
    include: opferry/ops/special.h
    examples:
      - xi.__lshift__(3)

  - id: alias.bitwise_right_shift
    function: at::__rshift__
    method: at::Tensor::__rshift__
    to: opferry::bitwise_right_shift($self, $args)
    include: opferry/ops/special.h
    examples:
      - xl.__rshift__(picks)

  - id: alias.bitwise_left_shift_
    method: at::Tensor::__ilshift__
    to: opferry::bitwise_left_shift_($self, $args)
    include: opferry/ops/special.h
    examples:
      - xi.__ilshift__(3)

  - id: alias.bitwise_right_shift_
    method: at::Tensor::__irshift__
    to: opferry::bitwise_right_shift_($self, $args)
    include: opferry/ops/special.h
    examples:
      - xu.__irshift__(1)

  - id: alias.outer
    function: at::ger
    method: at::Tensor::ger
    to: opferry::outer($self, $args)
    include: opferry/ops.h
    examples:
      - v.ger(v)

  - id: alias.nonzero
    function: at::argwhere
    method: at::Tensor::argwhere
    to: opferry::nonzero($self, $args)
    include: opferry/ops.h
    examples:
      - mask.argwhere()

  - id: alias.where
    function: at::nonzero_numpy
    method: at::Tensor::nonzero_numpy
    to: opferry::where($self, $args)
    include: opferry/ops.h
    examples:
      - mask.nonzero_numpy()

  - id: alias.vstack
    function: at::row_stack
    to: opferry::vstack($args)
    include: opferry/ops/arranging.h
    examples:
      - at::row_stack({v, x})

  - id: alias.softmax
    function: at::_softmax
    params: [input, dim, half_to_float]
    when: {half_to_float: "= 0"}
    ignore: [half_to_float]
    to: opferry::softmax($input, $dim)
    include: opferry/ops.h
    examples:
      - at::_softmax(x, 1, false)
