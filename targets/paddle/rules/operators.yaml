# The operators of tensors. Paddle has some too, but they neither promote nor divide as these do.
version: 1
rules:
  - id: operator.plus
    operator: at::Tensor::operator+
    to: opferry::add($self, $args)
    include: opferry/ops.h
    examples:
      - x + y
      - xi + 2.5
      - 2 + xu
      - xh + xb
      - x + d0
      - xi + d0
      - xc + xu
      - mask + mask
      - col + v
      - xt + 1
      - nhwc + image
      - hollow + v
      - image.view({2, 1, 3, 1, 2, 2, 1, 5}) + cube.view({2, 1, 3, 1, 2, 2, 1})
      - x + w
      - x + undefined
      - xl + 9007199254740993L

  - id: operator.negate
    operator: at::Tensor::operator-
    params: []
    to: opferry::neg($self)
    include: opferry/ops.h
    examples:
      - -x
      - -xu
      - -mask
      - 1 / -nans
      - -(x + y) * 2

  - id: operator.minus
    operator: at::Tensor::operator-
    to: opferry::sub($self, $args)
    include: opferry/ops.h
    examples:
      - x - y
      - xu - 200
      - 1 - xt
      - 2.5 - xi
      - 300 - xc
      - x - (y - v) - 1
      - mask - mask
      - x - true

  - id: operator.times
    operator: at::Tensor::operator*
    to: opferry::mul($self, $args)
    include: opferry/ops.h
    examples:
      - x * y
      - xi * 0.5
      - 0.1 * xh
      - xb * 1.001
      - xs * xc
      - mask * 3
      - xd * 0.1
      - strided * expanded
      - x * at::Half(0.1f)

  - id: operator.divide
    operator: at::Tensor::operator/
    to: opferry::div($self, $args)
    include: opferry/ops.h
    examples:
      - x / y
      - xi / xl
      - xi / 2.5
      - xl / 0
      - 1 / x
      - 1 / xi
      - xh / 70000
      - mask / mask

  - id: operator.modulo
    operator: at::Tensor::operator%
    to: opferry::remainder($self, $args)
    include: opferry/ops.h
    examples:
      - x % y
      - xi % 3
      - xi % -3
      - 7 % xl
      - xi % 0
      - x % 0

  - id: operator.and
    operator: at::Tensor::operator&
    to: opferry::bitwise_and($self, $args)
    include: opferry/ops.h
    examples:
      - xi & xl
      - (x > 0) & mask
      - 6 & xu
      - x & y

  - id: operator.or
    operator: at::Tensor::operator|
    to: opferry::bitwise_or($self, $args)
    include: opferry/ops.h
    examples:
      - xi | 8
      - (x > 0) | mask

  - id: operator.xor
    operator: at::Tensor::operator^
    to: opferry::bitwise_xor($self, $args)
    include: opferry/ops.h
    examples:
      - xc ^ xs
      - mask ^ true

  - id: operator.complement
    operator: at::Tensor::operator~
    to: opferry::bitwise_not($self)
    include: opferry/ops.h
    examples:
      - ~mask
      - ~xu
      - ~x

  - id: operator.equal
    operator: at::Tensor::operator==
    to: opferry::eq($self, $args)
    include: opferry/ops.h
    examples:
      - ties == 1
      - nans == nans
      - 2 == xi
      - xi == 2.5
      - x * 1e-20 == 0
      - xd * 1e-200 == 0

  - id: operator.not_equal
    operator: at::Tensor::operator!=
    to: opferry::ne($self, $args)
    include: opferry/ops.h
    examples:
      - ties != 1
      - nans != nans
      - x * 1e-20 != 0

  - id: operator.less
    operator: at::Tensor::operator<
    to: opferry::lt($self, $args)
    include: opferry/ops.h
    examples:
      - x < y
      - 0 < xt
      - xi < 2.5
      - nans < v
      - xu < xc

  - id: operator.less_equal
    operator: at::Tensor::operator<=
    to: opferry::le($self, $args)
    include: opferry/ops.h
    examples:
      - ties <= 1
      - 1 <= ties
      - nans <= nans

  - id: operator.greater
    operator: at::Tensor::operator>
    to: opferry::gt($self, $args)
    include: opferry/ops.h
    examples:
      - x > col
      - 0.5 > xh
      - mask > 0

  - id: operator.greater_equal
    operator: at::Tensor::operator>=
    to: opferry::ge($self, $args)
    include: opferry/ops.h
    examples:
      - ties >= 1
      - 1 >= ties
      - xb >= f0

  - id: operator.plus_assign
    operator: at::Tensor::operator+=
    to: opferry::add_($self, $args)
    include: opferry/ops.h
    examples:
      - x += y
      - strided += 1
      - x[1] += v
      - xh += xd
      - (x += 1) += y
      - xi += 0.5
      - v += x
      - expanded += 1
      - x += x
      - x += x[0]
      - "{ auto same = x; same += 1; return x; }"

  - id: operator.minus_assign
    operator: at::Tensor::operator-=
    to: opferry::sub_($self, $args)
    include: opferry/ops.h
    examples:
      - xt -= y
      - xu -= 200

  - id: operator.times_assign
    operator: at::Tensor::operator*=
    to: opferry::mul_($self, $args)
    include: opferry/ops.h
    examples:
      - permuted *= v
      - xi *= xl
      - mask *= 2

  - id: operator.divide_assign
    operator: at::Tensor::operator/=
    to: opferry::div_($self, $args)
    include: opferry/ops.h
    examples:
      - x /= xi
      - xi /= 2

  - id: operator.and_assign
    operator: at::Tensor::operator&=
    to: opferry::bitwise_and_($self, $args)
    include: opferry/ops.h
    examples:
      - mask &= x > 0

  - id: operator.or_assign
    operator: at::Tensor::operator|=
    to: opferry::bitwise_or_($self, $args)
    include: opferry/ops.h
    examples:
      - xi |= xl

  - id: operator.xor_assign
    operator: at::Tensor::operator^=
    to: opferry::bitwise_xor_($self, $args)
    include: opferry/ops.h
    examples:
      - xu ^= xu
