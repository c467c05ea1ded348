# The less common views, and broadcasting of shapes.
version: 1
rules:
  - id: tensor.movedim
    function: [at::movedim, at::moveaxis]
    method: [at::Tensor::movedim, at::Tensor::moveaxis]
    to: opferry::movedim($self, $args)
    include: opferry/reshaping.h
    examples:
      - |
        std::make_tuple(image.movedim(1, -1), at::moveaxis(image, {3, 0}, {1, 2}),
                        f0.movedim(0, -1))
      - cube.movedim({0, 1}, {2, -1})
      - cube.movedim({0, -3}, {1, 2})
      - cube.movedim(3, 0)

  - id: tensor.unfold
    method: at::Tensor::unfold
    to: opferry::unfold($self, $args)
    include: opferry/reshaping.h
    examples:
      - std::make_tuple(strided.unfold(1, 2, 1), image.unfold(-1, 2, 2), x.unfold(0, 0, 2))
      - f0.unfold(0, 1, 1)
      - x.unfold(0, 4, 1)
      - x.unfold(0, 1, 0)

  - id: tensor.tensor_split
    function: at::tensor_split
    method: at::Tensor::tensor_split
    overloads: ["int64_t, int64_t", "IntArrayRef, int64_t"]
    to: opferry::tensor_split($self, $args)
    include: opferry/reshaping.h
    examples:
      - |
        std::make_tuple(x.tensor_split(3, 1), at::tensor_split(xt, 5),
                        x.tensor_split({3, -3, 9}, -1))
      - x.tensor_split(0)
      - f0.tensor_split(1)

  - id: tensor.ranks
    function: [at::ravel, at::atleast_1d, at::atleast_2d, at::atleast_3d]
    method: [at::Tensor::ravel, at::Tensor::mT]
    unless: {self: [list, vector, ArrayRef, array]}
    to: opferry::$name($self)
    include: opferry/reshaping.h
    examples:
      - std::make_tuple(x.ravel(), at::ravel(strided), f0.ravel(), cube.mT())
      - v.mT()
      - |
        std::make_tuple(at::atleast_1d(f0), at::atleast_2d(v), at::atleast_2d(cube),
                        at::atleast_3d(f0), at::atleast_3d(v), at::atleast_3d(xt))

  - id: tensor.broadcast
    function: [at::broadcast_tensors, at::infer_size]
    overloads: [TensorList, "IntArrayRef, IntArrayRef"]
    to: opferry::$name($args)
    include: opferry/reshaping.h
    examples:
      - at::broadcast_tensors({col, v, l0})
      - at::broadcast_tensors({x, w})
      - at::infer_size({1, 0}, {2, 3, 1})

  - id: tensor.flatten_many
    function:
      - at::flatten_dense_tensors
      - at::unflatten_dense_tensors
      - torch::utils::flatten_dense_tensors
      - torch::utils::unflatten_dense_tensors
    to: opferry::$name($args)
    include: opferry/reshaping.h
    examples:
      - |
        #include <torch/csrc/utils/tensor_flatten.h>
        std::make_tuple(torch::utils::flatten_dense_tensors({xt, hollow, xl, d0}),
                        at::flatten_dense_tensors({x}))
      - at::unflatten_dense_tensors(cube.view(-1), {x, hollow, f0, w})
      - at::unflatten_dense_tensors(v, {x})
