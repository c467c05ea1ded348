# What PaConvert converts, and Paddle 3.3.1 does not always compute as PyTorch does.
version: 1
rules:
  - id: py.other_gradients
    python:
      [torch.diagonal_scatter, torch.cholesky_solve, torch.quantile, torch.xlogy]
    python_method:
      [torch.Tensor.diagonal_scatter, torch.Tensor.cholesky_solve, torch.Tensor.quantile,
       torch.Tensor.xlogy]
    keep: true
    caveat: for some inputs, Paddle's gradient is absent or is not PyTorch's
    examples:
      - "x.diagonal_scatter(y[0, :3]), torch.cholesky_solve(x, pos[:, :3].tril()), x.quantile(0.5)"
      - "x.xlogy(pos)"

  - id: py.other_values
    python:
      [torch.renorm, torch.matrix_exp, torch.histogram, torch.addmv, torch.addr,
       torch.frexp]
    python_method:
      [torch.Tensor.renorm, torch.Tensor.renorm_, torch.Tensor.matrix_exp, torch.Tensor.histogram,
       torch.Tensor.addmv, torch.Tensor.addmv_, torch.Tensor.addr, torch.Tensor.addr_,
       torch.Tensor.frexp, torch.Tensor.igamma_, torch.Tensor.igammac_]
    keep: true
    caveat: for some inputs, Paddle's result has other values, or another shape or dtype
    examples: ["x.renorm(2, 0, 1.0), torch.addr(x, y[:, 0], v)"]

  - id: py.block_diag
    python: torch.block_diag
    unsupported: PaConvert's call passes the blocks in a form that Paddle misreads
    hint: call paddle.block_diag with a list of the blocks
    examples: ["torch.block_diag(x, y)"]
