# The stable ABI's tensor, and its maths.
version: 1
rules:
  - id: stable.tensor
    type: torch::stable::Tensor
    to: paddle::Tensor
    include: opferry/tensor.h
    examples:
      - "{ using torch::stable::Tensor; const Tensor s = stable_of(x); return aten_of(s); }"

  - id: stable.maths
    function:
      - torch::stable::amax
      - torch::stable::matmul
      - torch::stable::sum_out
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - |
        #include <torch/csrc/stable/ops.h>
        {
          using namespace torch::stable;
          const auto s = stable_of(x);
          auto out = stable_of(v);
          sum_out(out, s, torch::headeronly::IntHeaderOnlyArrayRef({0}));
          return std::make_tuple(aten_of(amax(s, 1)), aten_of(amax(s, {0, 1}, true)),
                                 aten_of(matmul(s, stable_of(w))));
        }

  - id: stable.sum
    function: torch::stable::sum
    params: [tensor, dims, keepdim, dtype]
    defaults: {dims: "std::nullopt", keepdim: "false", dtype: "std::nullopt"}
    to: opferry::sum($tensor, $dims, $keepdim, $dtype)
    include: opferry/ops.h
    examples:
      - |
        #include <torch/csrc/stable/ops.h>
        {
          const auto s = stable_of(xi);
          const std::vector<int64_t> dims{-1};
          return std::make_tuple(aten_of(torch::stable::sum(s)),
                                 aten_of(torch::stable::sum(s, std::nullopt)),
                                 aten_of(torch::stable::sum(s, dims, true, at::kDouble)));
        }

  - id: stable.subtract
    function: torch::stable::subtract
    to: opferry::sub($args)
    include: opferry/ops.h
    examples:
      - |
        #include <torch/csrc/stable/ops.h>
        aten_of(torch::stable::subtract(stable_of(x), stable_of(v), 2))

  - id: stable.pad
    function: torch::stable::pad
    to: opferry::pad($args)
    include: opferry/ops/padding.h
    examples:
      - |
        #include <torch/csrc/stable/ops.h>
        std::make_tuple(aten_of(torch::stable::pad(stable_of(x), {1, 2})),
                        aten_of(torch::stable::pad(stable_of(x), {1, 0}, "constant", 2)),
                        aten_of(torch::stable::pad(stable_of(x), {2, 1}, "reflect")))
