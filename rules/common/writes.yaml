# Copies, and writes into a tensor.
version: 1
rules:
  - id: tensor.contiguous
    method: [at::Tensor::contiguous, at::Tensor::clone]
    function: at::clone
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(x.contiguous(), x[1].contiguous(), col.t().contiguous(),
                        hollow.contiguous())
      - std::make_tuple(xt.contiguous(), strided.contiguous(), expanded.contiguous())
      - std::make_tuple(xb.t().contiguous(), mask.t().contiguous(), xd.t().contiguous())
      - std::make_tuple(image.contiguous(at::MemoryFormat::ChannelsLast), nhwc.contiguous())
      - x.contiguous(at::MemoryFormat::ChannelsLast)
      - undefined.contiguous()
      - std::make_tuple(x.clone(), at::clone(permuted), nhwc.clone(), l0.clone(), hollow.clone())
      - |
        std::make_tuple(strided.t().clone(), expanded.clone(), expanded.t().clone(),
                        nhwc.slice(2, 0, 4, 2).clone())
      - permuted.clone(at::MemoryFormat::Contiguous)
      - gpu: x.cuda().t().contiguous().cpu()
      - gpu: permuted.cuda().clone().cpu()

  - id: tensor.copy_
    method: at::Tensor::copy_
    to: opferry::copy_($self, $args)
    include: opferry/tensor.h
    examples:
      - x.copy_(y)
      - strided.copy_(xt, true)
      - x.narrow(1, 1, 2).copy_(col)
      - x.copy_(l0)
      - std::make_tuple(xl.copy_(x), xh.copy_(xd), mask.copy_(ties), xu.copy_(xc), xb.copy_(xi))
      - x.copy_(x)
      - x[0].copy_(x[2])
      - x.select(1, 0).copy_(x.select(1, 1))
      - hollow.copy_(v)
      - v.copy_(x)
      - x.copy_(w)
      - expanded.copy_(x)
      - v.slice(0, 1).copy_(v.slice(0, 0, 3))
      - x.copy_(undefined)
      - gpu: strided.copy_(xl.cuda().t().contiguous().t())
      - gpu: "{ auto g = x.cuda(); g.narrow(1, 1, 2).copy_(col); return g.cpu(); }"

  - id: tensor.fill_
    function: at::fill_
    method: at::Tensor::fill_
    to: opferry::fill_($self, $args)
    include: opferry/tensor.h
    examples:
      - strided.fill_(2.5)
      - x.select(1, -1).fill_(7)
      - std::make_tuple(xl.fill_(-2.9), xh.fill_(0.1), xb.fill_(1.01), mask.fill_(2), xu.fill_(-1))
      - xl.fill_(INT64_MAX)
      - std::make_tuple(at::fill_(f0, true), hollow.fill_(1), expanded.fill_(3))
      - xi.fill_(d0)
      - x.fill_(x[1][1])
      - x.fill_(v)
      - xc.fill_(200)
      - xi.fill_(NAN)
      - x.to(at::kFloat8_e4m3fn).fill_(1.5).to(at::kFloat)
      - gpu: "{ auto g = xh.cuda(); g.select(1, 2).fill_(0.1); return g.cpu(); }"

  - id: tensor.zero_
    function: at::zero_
    method: at::Tensor::zero_
    to: opferry::zero_($self)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xt.zero_(), mask.zero_(), at::zero_(d0), hollow.zero_())
      - cube.select(1, 1).zero_()
      - "{ const at::Tensor& fixed = strided; return fixed.zero_().is_same(strided); }"

  - id: tensor.assign
    operator: at::Tensor::operator=
    params: [value]
    to: opferry::assign($self, $value)
    include: opferry/tensor.h
    examples:
      - "{ x[0] = 1; return x; }"
      - "{ xl[1][2] = 2.7; return xl; }"
      - "{ x.select(1, 0) = idx; return x; }"
      - "{ x[2] = y[0]; return x; }"

  - id: tensor.resize_
    method: [at::Tensor::resize_, at::Tensor::resize_as_]
    function: at::resize_as_
    to: opferry::$name($self, $args)
    caveat: If the tensor outgrows its storage, views that were taken before keep the old memory.
    include: opferry/tensor.h
    examples:
      - x.resize_({2, 3})
      - xt.resize_({3, 4})
      - xt.resize_({4, 3})
      - |
        {
          auto grown = x.clone();
          auto other = grown;
          grown.resize_({50, 40});
          return other.view(-1).narrow(0, 0, 12).clone();
        }
      - at::empty({0}, at::kLong).resize_({2, 3}).fill_(4)
      - layout_of(at::empty({1}).resize_({2, 3, 4, 5}, at::MemoryFormat::ChannelsLast))
      - cube.resize_as_(x)
      - x.clone().resize_({-1})

  - id: tensor.set_
    method: at::Tensor::set_
    overloads: [Tensor]
    to: opferry::set_($self, $args)
    include: opferry/tensor.h
    examples:
      - "{ auto first = at::empty({0}); auto second = first; first.set_(strided); return second; }"
