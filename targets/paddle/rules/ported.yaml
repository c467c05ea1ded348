# Paddle's own calls, where a merge may have meant PyTorch's. They are reported only in a file that
# has other PyTorch code too.
version: 1
rules:
  - id: ported.ambiguous
    external: true
    method:
      - paddle::Tensor::slice
      - paddle::Tensor::sum
      - paddle::Tensor::max
      - paddle::Tensor::equal
    operator:
      - paddle::Tensor::operator+
      - paddle::Tensor::operator-
      - paddle::Tensor::operator*
      - paddle::Tensor::operator/
      - paddle::Tensor::operator==
      - paddle::Tensor::operator!=
      - paddle::Tensor::operator<
      - paddle::Tensor::operator<=
      - paddle::Tensor::operator>
      - paddle::Tensor::operator>=
    keep: true
    caveat: both frameworks accept this and give other results; it is left as Paddle's
    hint: If it came from PyTorch code, call its counterpart in namespace opferry.
