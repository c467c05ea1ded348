# Tensors that share memory with their source.
version: 1
rules:
  - id: tensor.view
    method: at::Tensor::view
    overloads: [IntArrayRef, ScalarType]
    to: opferry::view($self, $args)
    include: opferry/tensor.h
    examples:
      - cube.view({6, 4})
      - x.view({-1, 2, 1})
      - x.view(-1)
      - strided.view({3, 2, 2})
      - permuted.view({2, 12})
      - expanded.view({3, 2, 2})
      - f0.view({1, 1})
      - one.view(at::IntArrayRef())
      - hollow.view({2, 0, 5})
      - hollow.view({-1, 2})
      - hollow.view({0, -1})
      - x.view({0, 4})
      - x.view({5, -1})
      - x.view({-1, -1})
      - xt.view({12})
      - x.view(at::kInt)
      - xl[1].view(at::kShort)
      - xu.view(at::kInt)
      - xu.slice(1, 1).view(at::kShort)
      - xt.view(at::kByte)

  - id: tensor.reshape
    function: at::reshape
    method: at::Tensor::reshape
    to: opferry::reshape($self, $args)
    include: opferry/tensor.h
    examples:
      - x.reshape({2, -1})
      - xt.reshape({12})
      - at::reshape(strided, {3, 2, 2})
      - expanded.reshape({4, 3})
      - mask.t().reshape(-1)
      - hollow.reshape({4, 0})
      - x.reshape({0, 4})

  - id: tensor.shaped_as
    method: [at::Tensor::view_as, at::Tensor::reshape_as, at::Tensor::expand_as]
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    examples:
      - x.view_as(xl.t())
      - xt.view_as(x.t())
      - xt.reshape_as(x.t())
      - v.expand_as(cube)
      - x.expand_as(v)

  - id: tensor.flatten
    function: at::flatten
    method: at::Tensor::flatten
    overloads: ["int64_t, int64_t"]
    to: opferry::flatten($self, $args)
    include: opferry/tensor.h
    examples:
      - cube.flatten()
      - at::flatten(image, 1, -2)
      - nhwc.flatten(2)
      - xt.flatten()
      - f0.flatten()
      - hollow.flatten()
      - cube.flatten(2, 1)
      - x.flatten(2)

  - id: tensor.unflatten
    function: at::unflatten
    method: at::Tensor::unflatten
    overloads: ["int64_t, IntArrayRef"]
    to: opferry::unflatten($self, $args)
    include: opferry/tensor.h
    examples:
      - xt.unflatten(-1, {2, -1})
      - x.unflatten(0, {2, 2})

  - id: tensor.transpose
    function: at::transpose
    method: [at::Tensor::transpose, at::Tensor::transpose_]
    overloads: ["int64_t, int64_t"]
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    examples:
      - cube.transpose(0, -1)
      - torch::transpose(strided, 1, 0)
      - f0.transpose(0, -1)
      - hollow.transpose(0, 1)
      - x.transpose(0, 2)
      - "{ auto other = xh; other.transpose_(0, 1); return xh; }"

  - id: tensor.swapaxes
    function: [at::swapaxes, at::swapdims]
    method: [at::Tensor::swapaxes, at::Tensor::swapdims]
    to: opferry::transpose($self, $args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(cube.swapaxes(0, 1), at::swapdims(cube, -1, 0))

  - id: tensor.t
    function: [at::t, at::detach, at::alias]
    method: [at::Tensor::t, at::Tensor::detach, at::Tensor::alias, at::Tensor::t_]
    to: opferry::$name($self)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(x.t(), v.t(), at::t(f0))
      - cube.t()
      - xl.t_()
      - std::make_tuple(strided.detach(), at::alias(xt))
      - x.detach().t_()

  - id: tensor.complex_parts
    function: [at::view_as_real, at::view_as_complex, at::real, at::imag]
    to: opferry::$name($args)
    include: opferry/tensor.h
    examples:
      - at::view_as_real(at::view_as_complex(xd.view({3, 2, 2})[1]))
      - |
        {
          auto z = at::view_as_complex(x.view({3, 2, 2})).t();
          return std::make_tuple(at::real(z), at::imag(z), at::real(x));
        }
      - at::view_as_complex(x).dim()
      - at::view_as_complex(x.slice(1, 1, 3)).dim()
      - at::imag(x)

  - id: tensor.permute
    function: at::permute
    method: at::Tensor::permute
    to: opferry::permute($self, $args)
    include: opferry/tensor.h
    examples:
      - image.permute({0, 2, -1, 1})
      - at::permute(f0, {})
      - cube.permute({0, 1})
      - cube.permute({0, 1, -2})
      - cube.permute({0, 1, 3})

  - id: tensor.slice
    function: at::slice
    method: at::Tensor::slice
    to: opferry::slice($self, $args)
    include: opferry/tensor.h
    examples:
      - x.slice()
      - x.slice(1, 1)
      - xl.slice(-1, -3, -1)
      - at::slice(strided, 1, 0, 99, 3)
      - xh.slice(0, c10::nullopt, 2)
      - x.slice(1, -99, INT64_MAX, 2)
      - x.slice(0, 2, 1)
      - x.slice(0, 0, 3, 0)
      - x.slice(2)
      - f0.slice()

  - id: tensor.narrow
    function: at::narrow
    method: at::Tensor::narrow
    overloads: ["int64_t, int64_t, int64_t"]
    to: opferry::narrow($self, $args)
    include: opferry/tensor.h
    examples:
      - x.narrow(1, 1, 2)
      - at::narrow(xt, -2, -2, 2)
      - x.narrow(0, 3, 0)
      - x.narrow(0, 2, 2)
      - x.narrow(0, 4, 0)
      - x.narrow(0, 0, -1)
      - f0.narrow(0, 0, 1)

  - id: tensor.select
    function: at::select
    method: at::Tensor::select
    overloads: ["int64_t, int64_t"]
    to: opferry::select($self, $args)
    include: opferry/tensor.h
    examples:
      - cube.select(1, 2)
      - at::select(strided, -1, -1)
      - idx.select(0, 0)
      - hollow.select(1, 2)
      - x.select(0, 3)
      - x.select(2, 0)
      - f0.select(0, 0)

  - id: tensor.subscript
    operator: at::Tensor::operator[]
    overloads: [int64_t]
    params: [index]
    to: opferry::select($self, 0, $index)
    include: opferry/tensor.h
    examples:
      - cube[1][-1]
      - xs[2][3]
      - x[3]
      - f0[0]

  - id: tensor.subscript_by_value
    operator: at::Tensor::operator[]
    params: [index]
    to: opferry::subscript($self, $index)
    include: opferry/tensor.h
    examples:
      - x[l0]
      - x[at::Scalar(-1)]
      - x[f0]
      - x[idx]

  - id: tensor.squeeze
    function: at::squeeze
    method: [at::Tensor::squeeze, at::Tensor::squeeze_]
    overloads: ["", int64_t, IntArrayRef]
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(col.squeeze(), one.squeeze(), f0.squeeze(), x.squeeze())
      - std::make_tuple(col.squeeze(-1), at::squeeze(col, 0), f0.squeeze(0))
      - x.view({1, 3, 1, 4, 1}).squeeze({0, -1})
      - col.squeeze({1, -1})
      - x.squeeze(2)
      - std::make_tuple(col.squeeze_(1), one.squeeze_())

  - id: tensor.unsqueeze
    function: at::unsqueeze
    method: [at::Tensor::unsqueeze, at::Tensor::unsqueeze_]
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xt.unsqueeze(0), x.unsqueeze(-1), at::unsqueeze(f0, 0), hollow.unsqueeze(1))
      - strided.unsqueeze(1).strides().vec()
      - x.unsqueeze(3)
      - xi.unsqueeze_(1)

  - id: tensor.expand
    method: [at::Tensor::expand, at::Tensor::broadcast_to]
    function: at::broadcast_to
    to: opferry::expand($self, $args)
    include: opferry/tensor.h
    examples:
      - col.expand({2, -1, 4})
      - at::broadcast_to(l0, {2, 3})
      - col.expand({3, 0})
      - v.expand({1, 1, 4}).strides().vec()
      - x.expand({3, 5})
      - x.expand({4})
      - v.expand({-1, 4})

  - id: tensor.as_strided
    function: [at::as_strided, at::as_strided_]
    method: [at::Tensor::as_strided, at::Tensor::as_strided_]
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    examples:
      - xd.as_strided({2, 2}, {1, 3}, 2)
      - at::as_strided(x[1], {3, 2}, {0, 2})
      - x.as_strided({100, 100}, {100, 1})
      - x.as_strided({2}, {-1}, 5)
      - x.as_strided({2, 2}, {1})
      - xs.as_strided_({2, 2}, {4, 2}, 1)

  - id: tensor.split
    function: [at::split, at::split_with_sizes, at::chunk]
    method: [at::Tensor::split, at::Tensor::split_with_sizes, at::Tensor::chunk]
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    examples:
      - x.split(2)
      - at::split(xt, 3, -1)
      - xl.split({1, 0, 3}, 1)
      - cube.split_with_sizes({2, 1}, 1)
      - hollow.split(2)
      - x.split({1, 1})
      - x.split(0)
      - x.chunk(3, 1)
      - at::chunk(strided, 5)
      - hollow.chunk(3)
      - x.chunk(0)
      - f0.chunk(1)

  - id: tensor.unbind
    function: at::unbind
    method: at::Tensor::unbind
    overloads: [int64_t]
    to: opferry::unbind($self, $args)
    include: opferry/tensor.h
    examples:
      - x.unbind()
      - at::unbind(permuted, -1)
      - hollow.unbind()
      - f0.unbind()
