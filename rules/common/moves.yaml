# Changes of dtype and device. Each gives the same tensor back when there is nothing to change.
version: 1
rules:
  - id: tensor.to
    method: [at::Tensor::to, at::Tensor::toType]
    to: opferry::to($self, $args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(x.to(at::kFloat), x.to(at::kCPU), xt.to(x.options()), x.to(y), x.to())
      - std::make_tuple(x.to(at::kHalf), x.to(at::kBFloat16), x.to(at::kInt), ties.to(at::kBool))
      - |
        std::make_tuple(xl.to(at::kByte), mask.to(at::kDouble), xh.to(at::kBFloat16),
                        xb.toType(at::kLong))
      - std::make_tuple(nans.to(at::kHalf), nans.to(at::kBFloat16), nans.to(at::kBool))
      - |
        std::make_tuple(permuted.to(at::kDouble), strided.t().to(at::kDouble),
                        expanded.to(at::kLong))
      - std::make_tuple(f0.to(xl.dtype()), hollow.to(at::kInt), x.to(xd))
      - x.to(at::kComplexDouble).to(at::kFloat)
      - x.to(at::kFloat8_e5m2).to(at::kFloat)
      - x.to(at::kFloat, false, true)
      - |
        std::make_tuple(x.to(at::kCPU, at::kDouble), x.to(y.device(), xl.dtype(), true),
                        x.to("cpu"))
      - image.to(at::MemoryFormat::ChannelsLast)
      - nhwc.to(at::kFloat, false, false, at::MemoryFormat::Contiguous)
      - x.to(at::kLong, at::kStrided, at::kCPU, false, false, false, c10::nullopt)
      - x.to("cuda:x")
      - gpu: xt.to(at::kCUDA, at::kHalf).to(at::kCPU, at::kDouble)
      - gpu: '{ auto g = x.to("cuda:0"); return g.to(at::kCUDA).is_same(g); }'
      - gpu: x.cuda().to(at::kCPU, true).is_pinned()
      - gpu: x.to(at::Device(at::kCUDA, 100)).cpu()

  - id: tensor.type_as
    function: at::type_as
    method: at::Tensor::type_as
    to: opferry::type_as($self, $args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xl.type_as(xh), x.type_as(y))

  - id: tensor.cpu
    method: at::Tensor::cpu
    to: opferry::cpu($self)
    include: opferry/tensor.h
    examples:
      - strided.cpu()
      - gpu: strided.cuda().cpu()

  - id: tensor.cuda
    method: at::Tensor::cuda
    to: opferry::to($self, opferry::kCUDA)
    include: opferry/tensor.h
    examples:
      - gpu: xl.cuda().cpu()
      - gpu: hollow.cuda().cpu()
      - gpu: "{ auto g = x.cuda(); return g.cuda().is_same(g); }"

  - id: tensor.is_pinned
    method: at::Tensor::is_pinned
    unless: {device: given}
    params: [device]
    ignore: [device]
    to: opferry::is_pinned($self)
    include: opferry/tensor.h
    examples:
      - x.is_pinned()

  - id: tensor.pin_memory
    method: at::Tensor::pin_memory
    unless: {device: given}
    params: [device]
    ignore: [device]
    to: opferry::pin_memory($self)
    include: opferry/tensor.h
    examples:
      - gpu: |
          {
            auto p = xt.pin_memory();
            return std::make_tuple(p, p.is_pinned(), p.is_cpu(), p.device());
          }
      - gpu: "{ auto p = x.pin_memory(); return p.pin_memory().is_same(p); }"
      - gpu: x.pin_memory().to(at::kCUDA, true).cpu()
