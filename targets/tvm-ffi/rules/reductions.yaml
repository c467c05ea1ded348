# Extremes and running sums, which launch code takes of tensors of lengths and offsets.
version: 1
rules:
  - id: ffi.max
    function: [at::max, at::min]
    method: [at::Tensor::max, at::Tensor::min]
    overloads: ["", "int64_t, bool"]
    to: opferry::$name($self, $args)
    include: opferry/ops/reductions.h
    examples:
      - xl.max().item<int64_t>()
      - at::min(xc)
      - strided.min()
      - nans.max()
      - mask.max()
      - hollow.max()
      - ties.max(1)
      - at::min(ties, 0, true)
      - nans.min(-1)
      - permuted.max(1)
      - xh.max(0)
      - f0.max(0, true)
      - hollow.max(1)
      - hollow.min(0)
      - x.max(2)
      - gpu: (at::arange(70000, at::kCUDA) % 1001).max().cpu()
      - gpu: std::get<1>(nans.cuda().min(1)).cpu()
      - gpu: std::get<1>((at::arange(60000, at::kCUDA) % 7).view({20000, 3}).max(1)).sum().cpu()

  - id: ffi.argmax
    function: [at::argmax, at::argmin]
    method: [at::Tensor::argmax, at::Tensor::argmin]
    to: opferry::$name($self, $args)
    include: opferry/ops/reductions.h
    examples:
      - ties.argmax()
      - xt.argmin()
      - at::argmin(ties, 1, true)
      - x.argmax(std::nullopt, true)
      - mask.argmax()
      - hollow.argmax()
      - gpu: (at::arange(70000, at::kCUDA) % 1001).argmax().cpu()

  - id: ffi.all
    function: [at::all, at::any]
    method: [at::Tensor::all, at::Tensor::any]
    overloads: [""]
    to: opferry::$name($self, $args)
    include: opferry/ops/reductions.h
    examples:
      - (xi != 0).all().item<bool>()
      - mask.all()
      - at::any(mask)
      - (pos < 0).any()
      - xu.any()
      - hollow.all()
      - hollow.any()
      - gpu: mask.cuda().all().cpu()

  - id: ffi.cumsum
    function: at::cumsum
    method: at::Tensor::cumsum
    overloads: ["int64_t, optional<ScalarType>"]
    to: opferry::$name($self, $args)
    include: opferry/ops/reductions.h
    examples:
      - at::cumsum(xi, 0)
      - xi.cumsum(1, at::kInt)
      - mask.cumsum(-1)
      - xu.cumsum(1, at::kByte)
      - (xl + (1L << 60)).cumsum(0)
      - permuted.cumsum(1)
      - nans.cumsum(1)
      - xh.cumsum(1)
      - x.cumsum(0, at::kLong)
      - f0.cumsum(0)
      - hollow.cumsum(0)
      - x.cumsum(2)
      - gpu: (at::arange(2100, at::kCUDA) - 900).view({3, 700}).cumsum(1, at::kInt).cpu()
      - gpu: ties.cuda().cumsum(0).cpu()

  - id: ffi.cumsum_out
    function: at::cumsum_out
    overloads: ["Tensor, Tensor, int64_t, optional<ScalarType>"]
    to: opferry::cumsum_out($args)
    include: opferry/ops/reductions.h
    examples:
      - "{ auto ends = xi[0].slice(0, 1); return at::cumsum_out(ends, idx, 0); }"
      - "{ auto ends = at::empty({0}); return at::cumsum_out(ends, xi, 1); }"
      - at::cumsum_out(xl, xl, 1)
      - at::cumsum_out(xi, xl, 1, at::kLong)
