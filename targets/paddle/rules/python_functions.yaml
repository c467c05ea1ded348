# PyTorch's functions of tensors, by the module of the runtime that has them. The conformance run
# tries each on PyTorch's own samples, so the examples are for what those leave out.
version: 1
rules:
  - id: py.unary
    python:
      [torch.abs, torch.absolute, torch.acos, torch.acos_, torch.acosh, torch.acosh_, torch.angle,
       torch.arccos, torch.arccos_, torch.arccosh, torch.arccosh_, torch.arcsin, torch.arcsin_,
       torch.arcsinh, torch.arcsinh_, torch.arctan, torch.arctan_, torch.arctanh, torch.arctanh_,
       torch.asin, torch.asin_, torch.asinh, torch.asinh_, torch.atan, torch.atan_, torch.atanh,
       torch.atanh_, torch.ceil, torch.complex, torch.conj, torch.conj_physical,
       torch.conj_physical_, torch.cos, torch.cos_, torch.cosh, torch.cosh_, torch.deg2rad,
       torch.deg2rad_, torch.erf, torch.erfinv, torch.exp, torch.exp2, torch.exp2_, torch.expm1,
       torch.expm1_, torch.fix, torch.fix_, torch.floor, torch.frac, torch.frac_, torch.frexp,
       torch.isfinite, torch.isinf, torch.isnan, torch.isneginf, torch.isposinf, torch.isreal,
       torch.log, torch.log10, torch.log10_, torch.log1p, torch.log1p_, torch.log2, torch.log2_,
       torch.logit, torch.logit_, torch.neg, torch.negative, torch.negative_, torch.polar,
       torch.positive, torch.rad2deg, torch.rad2deg_, torch.reciprocal, torch.relu,
       torch.resolve_conj, torch.resolve_neg, torch.round, torch.round_, torch.rsqrt, torch.sgn,
       torch.sigmoid, torch.sign, torch.signbit, torch.sin, torch.sin_, torch.sinc, torch.sinc_,
       torch.sinh, torch.sinh_, torch.sqrt, torch.square, torch.tan, torch.tan_, torch.tanh,
       torch.trunc, torch.trunc_, torch.view_as_complex, torch.view_as_real]
    python_method:
      [torch.Tensor.abs, torch.Tensor.absolute, torch.Tensor.absolute_, torch.Tensor.acos,
       torch.Tensor.acos_, torch.Tensor.acosh, torch.Tensor.acosh_, torch.Tensor.angle,
       torch.Tensor.arccos, torch.Tensor.arccos_, torch.Tensor.arccosh, torch.Tensor.arccosh_,
       torch.Tensor.arcsin, torch.Tensor.arcsin_, torch.Tensor.arcsinh, torch.Tensor.arcsinh_,
       torch.Tensor.arctan, torch.Tensor.arctan_, torch.Tensor.arctanh, torch.Tensor.arctanh_,
       torch.Tensor.asin, torch.Tensor.asin_, torch.Tensor.asinh, torch.Tensor.asinh_,
       torch.Tensor.atan, torch.Tensor.atan_, torch.Tensor.atanh, torch.Tensor.atanh_,
       torch.Tensor.ceil, torch.Tensor.conj, torch.Tensor.conj_physical,
       torch.Tensor.conj_physical_, torch.Tensor.cos, torch.Tensor.cos_, torch.Tensor.cosh,
       torch.Tensor.cosh_, torch.Tensor.deg2rad, torch.Tensor.deg2rad_, torch.Tensor.erf,
       torch.Tensor.erfinv, torch.Tensor.erfinv_, torch.Tensor.exp, torch.Tensor.exp2,
       torch.Tensor.exp2_, torch.Tensor.expm1, torch.Tensor.expm1_, torch.Tensor.fix,
       torch.Tensor.fix_, torch.Tensor.floor, torch.Tensor.frac, torch.Tensor.frac_,
       torch.Tensor.frexp, torch.Tensor.isfinite, torch.Tensor.isinf, torch.Tensor.isnan,
       torch.Tensor.isneginf, torch.Tensor.isposinf, torch.Tensor.isreal, torch.Tensor.log,
       torch.Tensor.log10, torch.Tensor.log10_, torch.Tensor.log1p, torch.Tensor.log1p_,
       torch.Tensor.log2, torch.Tensor.log2_, torch.Tensor.logit, torch.Tensor.logit_,
       torch.Tensor.neg, torch.Tensor.negative, torch.Tensor.negative_, torch.Tensor.positive,
       torch.Tensor.rad2deg, torch.Tensor.rad2deg_, torch.Tensor.reciprocal, torch.Tensor.relu,
       torch.Tensor.resolve_conj, torch.Tensor.resolve_neg, torch.Tensor.round, torch.Tensor.round_,
       torch.Tensor.rsqrt, torch.Tensor.sgn, torch.Tensor.sgn_, torch.Tensor.sigmoid,
       torch.Tensor.sign, torch.Tensor.signbit, torch.Tensor.sin, torch.Tensor.sin_,
       torch.Tensor.sinc, torch.Tensor.sinc_, torch.Tensor.sinh, torch.Tensor.sinh_,
       torch.Tensor.sqrt, torch.Tensor.square, torch.Tensor.tan, torch.Tensor.tan_,
       torch.Tensor.tanh, torch.Tensor.trunc, torch.Tensor.trunc_]
    to: opferry_runtime.unary.$name
    examples:
      - "xh.sin(), mask.exp(), xl.sqrt(), xu.neg(), nans.sign(), nans.relu(), xl.floor(), xl.isnan(), a.relu()"
      - "x.resolve_conj(), x.resolve_neg(), torch.view_as_real(x.cfloat()), (x * 2).round(), torch.logit(pos / 3)"
      - |
        torch.relu(a), torch.relu(input=xl), torch.relu(nans)

  - id: py.binary.more
    python:
      [torch.arctan2, torch.float_power, torch.fmax, torch.fmin, torch.greater, torch.greater_equal,
       torch.heaviside, torch.hypot, torch.ldexp, torch.ldexp_, torch.less, torch.less_equal,
       torch.logaddexp, torch.logaddexp2, torch.nextafter, torch.not_equal, torch.rsub]
    python_method:
      [torch.Tensor.arctan2, torch.Tensor.arctan2_, torch.Tensor.atan2_, torch.Tensor.copysign_,
       torch.Tensor.eq_, torch.Tensor.float_power, torch.Tensor.float_power_, torch.Tensor.fmax,
       torch.Tensor.fmin, torch.Tensor.ge_, torch.Tensor.greater, torch.Tensor.greater_,
       torch.Tensor.greater_equal, torch.Tensor.greater_equal_, torch.Tensor.gt_,
       torch.Tensor.heaviside, torch.Tensor.heaviside_, torch.Tensor.hypot, torch.Tensor.hypot_,
       torch.Tensor.ldexp, torch.Tensor.ldexp_, torch.Tensor.le_, torch.Tensor.less,
       torch.Tensor.less_, torch.Tensor.less_equal, torch.Tensor.less_equal_,
       torch.Tensor.logaddexp, torch.Tensor.logaddexp2, torch.Tensor.lt_, torch.Tensor.ne_,
       torch.Tensor.nextafter, torch.Tensor.nextafter_, torch.Tensor.not_equal,
       torch.Tensor.not_equal_]
    to: opferry_runtime.maths.$name
    examples:
      - "xl.less(x), a.hypot(b), x.fmax(nans), torch.rsub(a, 1)"

  - id: py.bits
    python:
      [torch.bitwise_and, torch.bitwise_left_shift, torch.bitwise_not, torch.bitwise_or,
       torch.bitwise_right_shift, torch.bitwise_xor, torch.gcd, torch.gcd_, torch.lcm, torch.lcm_,
       torch.logical_and, torch.logical_not, torch.logical_or, torch.logical_xor]
    python_method:
      [torch.Tensor.bitwise_and, torch.Tensor.bitwise_and_, torch.Tensor.bitwise_left_shift,
       torch.Tensor.bitwise_left_shift_, torch.Tensor.bitwise_not, torch.Tensor.bitwise_not_,
       torch.Tensor.bitwise_or, torch.Tensor.bitwise_or_, torch.Tensor.bitwise_right_shift,
       torch.Tensor.bitwise_right_shift_, torch.Tensor.bitwise_xor, torch.Tensor.bitwise_xor_,
       torch.Tensor.gcd, torch.Tensor.gcd_, torch.Tensor.lcm, torch.Tensor.lcm_,
       torch.Tensor.logical_and, torch.Tensor.logical_and_, torch.Tensor.logical_not,
       torch.Tensor.logical_not_, torch.Tensor.logical_or, torch.Tensor.logical_or_,
       torch.Tensor.logical_xor, torch.Tensor.logical_xor_]
    to: opferry_runtime.bits.$name
    examples:
      - "mask.logical_and(x), torch.bitwise_or(xi, 1), mask.bitwise_not(), xl.gcd(xi)"

  - id: py.sums
    python:
      [torch.all, torch.amax, torch.amin, torch.aminmax, torch.any, torch.argmax, torch.argmin,
       torch.mean, torch.nanmean, torch.nansum, torch.sum]
    python_method:
      [torch.Tensor.all, torch.Tensor.amax, torch.Tensor.amin, torch.Tensor.aminmax,
       torch.Tensor.any, torch.Tensor.argmax, torch.Tensor.argmin, torch.Tensor.mean,
       torch.Tensor.nanmean, torch.Tensor.nansum, torch.Tensor.sum, torch.Tensor.sum_to_size]
    to: opferry_runtime.sums.$name
    examples:
      - "(mask.byte() * 200).sum(), mask.sum(1), xh.mean(), torch.all(x > 0, dim=1, keepdims=True), nans.argmax(1), nans.amax(1)"
      - "a.sum(axis=0), x.numpy().sum(axis=0).tolist(), a.sum_to_size(1, 4)"
      - "xl.mean()"
      - |
        (torch.sum(a, 1, dtype=torch.float64), torch.sum(mask, dtype=torch.int32),
         torch.mean(xl, 0, dtype=torch.float32), torch.mean(a, dtype=torch.float64),
         torch.norm(a, 2, dtype=torch.float64), torch.linalg.norm(b, dim=1, dtype=torch.float64))

  - id: py.products_along
    python_method: torch.Tensor.cumprod_
    to: opferry_runtime.reductions.$name
    examples:
      - "x.cumprod_(1)"

  - id: py.softmax
    python: [torch.log_softmax, torch.logcumsumexp, torch.logsumexp, torch.softmax]
    python_method:
      [torch.Tensor.log_softmax, torch.Tensor.logcumsumexp, torch.Tensor.logsumexp,
       torch.Tensor.softmax]
    to: opferry_runtime.normalising.$name
    examples:
      - "torch.log_softmax(x * 99, 1), a.log_softmax(dim=0), a.masked_fill(mask, -torch.inf).softmax(1), a.logsumexp(1)"

  - id: py.norms
    python: [torch.cdist, torch.dist, torch.norm]
    python_method: [torch.Tensor.dist, torch.Tensor.norm]
    to: opferry_runtime.norms.$name
    examples:
      - "a.norm(), a.norm(p=1, dim=1, keepdim=True), (a * 0).norm(), torch.cdist(a, b), a.norm(dtype=torch.float64)"

  - id: py.ranking
    python:
      [torch.bucketize, torch.cummax, torch.cummin, torch.isin, torch.kthvalue, torch.mode,
       torch.msort, torch.nanquantile, torch.quantile, torch.searchsorted, torch.topk]
    python_method:
      [torch.Tensor.cummax, torch.Tensor.cummin, torch.Tensor.kthvalue, torch.Tensor.mode,
       torch.Tensor.msort, torch.Tensor.nanquantile, torch.Tensor.quantile, torch.Tensor.topk]
    to: opferry_runtime.ranking.$name
    examples:
      - "a.topk(2), torch.topk(a, k=1, dim=0, largest=False, sorted=False), ties.mode(), torch.isin(xl, idx, assume_unique=False, invert=True)"

  - id: py.counting
    python:
      [torch.argwhere, torch.bincount, torch.histc, torch.histogram, torch.nonzero,
       torch.nonzero_static, torch.unique, torch.unique_consecutive]
    python_method:
      [torch.Tensor.argwhere, torch.Tensor.bincount, torch.Tensor.histc, torch.Tensor.histogram,
       torch.Tensor.nonzero, torch.Tensor.nonzero_static, torch.Tensor.unique,
       torch.Tensor.unique_consecutive]
    to: opferry_runtime.counting.$name
    examples:
      - "xl.unique(return_counts=True), mask.nonzero(as_tuple=True), idx.bincount(v[:3], minlength=4), torch.bincount(idx, weights=None, minlength=1)"

  - id: py.indexing.more
    python: [torch.index_reduce, torch.index_select, torch.scatter_reduce, torch.take_along_dim]
    python_method:
      [torch.Tensor.index_reduce, torch.Tensor.index_reduce_, torch.Tensor.index_select,
       torch.Tensor.scatter_reduce, torch.Tensor.scatter_reduce_, torch.Tensor.take_along_dim]
    to: opferry_runtime.indexing.$name
    examples:
      - "a.index_select(1, idx), a.scatter_reduce(0, picks, b, 'amax', include_self=False)"

  - id: py.subscripts.functions
    python:
      [torch.index_put, torch.index_put_, torch.masked_scatter, torch.masked_select,
       torch.select_scatter, torch.slice_scatter, torch.take]
    python_method:
      [torch.Tensor.index_put, torch.Tensor.index_put_, torch.Tensor.masked_scatter,
       torch.Tensor.masked_scatter_, torch.Tensor.masked_select, torch.Tensor.put_,
       torch.Tensor.select_scatter, torch.Tensor.slice_scatter, torch.Tensor.take]
    to: opferry_runtime.subscripts.$name
    examples:
      - "a.index_put((idx, idx), v[:3], accumulate=True), a.masked_select(mask)"

  - id: py.put
    python: torch.put
    python_method: torch.Tensor.put
    to: opferry_runtime.subscripts.put_flat
    examples:
      - "a.put(idx[:2], v[:2])"

  - id: py.shapes
    python:
      [torch.adjoint, torch.as_strided, torch.atleast_1d, torch.atleast_2d, torch.atleast_3d,
       torch.broadcast_to, torch.dsplit, torch.flatten, torch.hsplit, torch.moveaxis, torch.movedim,
       torch.narrow, torch.narrow_copy, torch.permute, torch.ravel, torch.reshape, torch.resize_as_,
       torch.squeeze, torch.swapaxes, torch.swapdims, torch.t, torch.tensor_split, torch.transpose,
       torch.unbind, torch.unflatten, torch.unsqueeze, torch.vsplit]
    python_method:
      [torch.Tensor.adjoint, torch.Tensor.as_strided, torch.Tensor.broadcast_to,
       torch.Tensor.dsplit, torch.Tensor.expand, torch.Tensor.expand_as, torch.Tensor.flatten,
       torch.Tensor.hsplit, torch.Tensor.moveaxis, torch.Tensor.movedim, torch.Tensor.narrow,
       torch.Tensor.narrow_copy, torch.Tensor.ravel, torch.Tensor.resize_, torch.Tensor.resize_as_,
       torch.Tensor.squeeze, torch.Tensor.squeeze_, torch.Tensor.swapaxes, torch.Tensor.swapdims,
       torch.Tensor.t_, torch.Tensor.tensor_split, torch.Tensor.transpose_, torch.Tensor.unbind,
       torch.Tensor.unflatten, torch.Tensor.unsqueeze_, torch.Tensor.view,
       torch.Tensor.view_as, torch.Tensor.vsplit]
    to: opferry_runtime.shapes.$name
    examples:
      - "a.view(size=(2, 6)), f0.view(1), x.view(torch.int32), x[1].view(torch.int64), x[1].view(torch.uint8), f0.view(dtype=torch.int32), a[None].squeeze(), a.flatten(), v.expand(2, -1), v.expand_as(x), x.view_as(xt), a.unbind(1)[0], a.narrow(1, 1, 2)"
      - "x.unsqueeze_(0).squeeze_(0).t_(), (a * 1).transpose_(0, 1), y.resize_(2, 2), xl.resize_as_(v), a.adjoint()"

  - id: py.broadcast_shapes
    python: torch.broadcast_shapes
    to: opferry_runtime.shapes.broadcast_shape
    examples:
      - "torch.broadcast_shapes((2, 1), (3,))"

  - id: py.joining
    python:
      [torch.cartesian_prod, torch.cat, torch.column_stack, torch.combinations,
       torch.concat, torch.concatenate, torch.diff, torch.dstack, torch.fliplr, torch.flipud,
       torch.hstack, torch.repeat_interleave, torch.roll, torch.rot90, torch.row_stack, torch.stack,
       torch.tile, torch.vstack]
    python_method:
      [torch.Tensor.diff, torch.Tensor.fliplr, torch.Tensor.flipud, torch.Tensor.repeat,
       torch.Tensor.repeat_interleave, torch.Tensor.roll, torch.Tensor.rot90, torch.Tensor.tile]
    to: opferry_runtime.joining.$name
    examples:
      - "torch.cat([torch.tensor([]), a]), torch.cat((a, xl), dim=-1), torch.stack([mask, mask], axis=1), a.repeat(2, 1)"
      - "a.repeat_interleave(idx, 0, output_size=4), torch.repeat_interleave(idx), v.tile(2, 2), torch.block_diag(x, v)"

  - id: py.diagonals
    python:
      [torch.diag, torch.diagflat, torch.diagonal, torch.diagonal_scatter, torch.trace, torch.tril,
       torch.tril_indices, torch.triu, torch.triu_indices]
    python_method:
      [torch.Tensor.diag, torch.Tensor.diagflat, torch.Tensor.diagonal,
       torch.Tensor.diagonal_scatter, torch.Tensor.fill_diagonal_, torch.Tensor.trace,
       torch.Tensor.tril, torch.Tensor.tril_, torch.Tensor.triu, torch.Tensor.triu_]
    to: opferry_runtime.diagonals.$name
    examples:
      - "mask.tril(), x.fill_diagonal_(7), y.T.fill_diagonal_(1, wrap=True), x.diagonal().zero_(), torch.triu_indices(3, 3, 1, device='cpu')"

  - id: py.products
    python:
      [torch.addbmm, torch.addmm, torch.addmv, torch.addmv_, torch.addr, torch.baddbmm, torch.bmm,
       torch.cross, torch.dot, torch.ger, torch.inner, torch.kron, torch.matmul, torch.mm, torch.mv,
       torch.outer, torch.tensordot, torch.vdot]
    python_method:
      [torch.Tensor.addbmm, torch.Tensor.addbmm_, torch.Tensor.addmm, torch.Tensor.addmm_,
       torch.Tensor.addmv, torch.Tensor.addmv_, torch.Tensor.addr, torch.Tensor.addr_,
       torch.Tensor.baddbmm, torch.Tensor.baddbmm_, torch.Tensor.bmm, torch.Tensor.cross,
       torch.Tensor.dot, torch.Tensor.ger, torch.Tensor.inner, torch.Tensor.kron,
       torch.Tensor.matmul, torch.Tensor.mm, torch.Tensor.mv, torch.Tensor.outer, torch.Tensor.vdot]
    to: opferry_runtime.products.$name
    examples:
      - "a.mm(b.T), xl.matmul(xl.T), xh.matmul(xh.T), torch.cross(a, b, dim=0), v.ger(v)"

  - id: py.einsum
    python: torch.einsum
    to: opferry_runtime.einstein.$name
    examples:
      - "torch.einsum('...j,kj', a, b), torch.einsum('ii->i', a[:, :3]), torch.einsum('iJ, J -> Ji', [a, v]), torch.einsum(a, [0, 1], [1])"

  - id: py.moments
    python:
      [torch.corrcoef, torch.cov, torch.cumulative_trapezoid, torch.std_mean, torch.trapezoid,
       torch.trapz, torch.var_mean]
    python_method: [torch.Tensor.corrcoef, torch.Tensor.cov]
    to: opferry_runtime.moments.$name
    examples:
      - "torch.var_mean(a, 1), a.cov()"

  - id: py.gamma
    python:
      [torch.polygamma, torch.digamma, torch.erfc, torch.erfc_, torch.i0, torch.i0_, torch.igamma, torch.igammac,
       torch.lgamma, torch.mvlgamma, torch.xlogy, torch.xlogy_]
    python_method:
      [torch.Tensor.digamma, torch.Tensor.digamma_, torch.Tensor.erfc, torch.Tensor.erfc_,
       torch.Tensor.i0, torch.Tensor.i0_, torch.Tensor.igamma, torch.Tensor.igamma_,
       torch.Tensor.igammac, torch.Tensor.igammac_, torch.Tensor.lgamma, torch.Tensor.lgamma_,
       torch.Tensor.mvlgamma, torch.Tensor.mvlgamma_, torch.Tensor.xlogy, torch.Tensor.xlogy_]
    to: opferry_runtime.special.$name
    examples:
      - "(x * 4).erfc(), pos.lgamma(), x.xlogy(pos)"

  - id: py.polygamma
    python_method: torch.Tensor.polygamma
    to: opferry_runtime.special.polygamma_method
    examples:
      - "pos.polygamma(1)"

  - id: py.special
    python:
      [torch.special.digamma, torch.special.entr, torch.special.erf, torch.special.erfc,
       torch.special.erfcx, torch.special.erfinv, torch.special.exp2, torch.special.expit,
       torch.special.expm1, torch.special.gammainc, torch.special.gammaincc, torch.special.gammaln,
       torch.special.i0, torch.special.i0e, torch.special.i1, torch.special.i1e,
       torch.special.log1p, torch.special.log_ndtr, torch.special.log_softmax, torch.special.logit,
       torch.special.logsumexp, torch.special.multigammaln, torch.special.ndtr, torch.special.ndtri,
       torch.special.polygamma, torch.special.psi, torch.special.round, torch.special.sinc,
       torch.special.softmax, torch.special.xlog1py, torch.special.xlogy]
    to: opferry_runtime.special.$name
    examples:
      - "torch.special.i0(a), torch.special.erfcx(x * 9), torch.special.log_ndtr(x * 9)"

  - id: py.special.module
    python_module: torch.special
    to: opferry_runtime.special
    examples:
      - |
        import torch.special as whole
        whole.expit(a)

  - id: py.linalg
    python:
      [torch.linalg.LinAlgError, torch.linalg.cholesky,
       torch.linalg.cholesky_ex, torch.linalg.lu_factor_ex, torch.linalg.solve_ex, torch.linalg.cond, torch.linalg.cross,
       torch.linalg.det, torch.linalg.diagonal, torch.linalg.eigh, torch.linalg.eigvalsh,
       torch.linalg.inv, torch.linalg.inv_ex, torch.linalg.lstsq, torch.linalg.lu,
       torch.linalg.lu_factor, torch.linalg.lu_solve, torch.linalg.matmul, torch.linalg.matrix_exp,
       torch.linalg.matrix_norm, torch.linalg.matrix_power, torch.linalg.matrix_rank,
       torch.linalg.multi_dot, torch.linalg.norm, torch.linalg.pinv, torch.linalg.qr,
       torch.linalg.slogdet, torch.linalg.solve, torch.linalg.solve_triangular, torch.linalg.svd,
       torch.linalg.svdvals, torch.linalg.vander, torch.linalg.vecdot, torch.linalg.vector_norm]
    to: opferry_runtime.linalg.$name
    examples:
      - "torch.linalg.norm(a, dim=1), torch.linalg.solve(a[:, :3], b), issubclass(torch.linalg.LinAlgError, RuntimeError)"
      - "torch.linalg.cholesky_ex(ties[:, 1:], check_errors=False).info, torch.linalg.inv_ex(x[:, :3] * 0, check_errors=False).info"

  - id: py.linalg.module
    python_module: torch.linalg
    to: opferry_runtime.linalg
    examples:
      - |
        import torch.linalg as whole
        whole.det(a[:, :3])

  - id: py.linalg.older
    python:
      [torch.cholesky, torch.det, torch.inverse, torch.logdet, torch.lu_solve, torch.lu_unpack,
       torch.matrix_exp, torch.matrix_power, torch.pinverse, torch.qr, torch.slogdet, torch.svd,
       torch.triangular_solve]
    python_method:
      [torch.Tensor.cholesky, torch.Tensor.det, torch.Tensor.inverse, torch.Tensor.logdet,
       torch.Tensor.lu_solve, torch.Tensor.matrix_exp, torch.Tensor.matrix_power,
       torch.Tensor.pinverse, torch.Tensor.qr, torch.Tensor.slogdet, torch.Tensor.svd,
       torch.Tensor.triangular_solve]
    to: opferry_runtime.linalg.older.$name
    examples:
      - "a[:, :3].inverse(), a[:, 1:].det()"

  - id: py.fft
    python:
      [torch.fft.fft, torch.fft.fft2, torch.fft.fftfreq, torch.fft.fftn, torch.fft.fftshift,
       torch.fft.hfft, torch.fft.hfft2, torch.fft.hfftn, torch.fft.ifft, torch.fft.ifft2,
       torch.fft.ifftn, torch.fft.ifftshift, torch.fft.ihfft, torch.fft.ihfft2, torch.fft.ihfftn,
       torch.fft.irfft, torch.fft.irfft2, torch.fft.irfftn, torch.fft.rfft, torch.fft.rfft2,
       torch.fft.rfftfreq, torch.fft.rfftn]
    to: opferry_runtime.fft.$name
    examples:
      - "torch.fft.fftfreq(5, 0.5, dtype=torch.float64, device='cpu'), torch.fft.rfftfreq(4, d=2.0, dtype=None, device='cpu')"

  - id: py.fft.module
    python_module: torch.fft
    to: opferry_runtime.fft
    examples:
      - |
        import torch.fft as whole
        whole.rfft(a)

  - id: py.windows
    python:
      [torch.signal.windows.bartlett, torch.bartlett_window, torch.signal.windows.blackman,
       torch.blackman_window, torch.signal.windows.cosine, torch.signal.windows.exponential,
       torch.signal.windows.gaussian, torch.signal.windows.general_cosine,
       torch.signal.windows.general_hamming, torch.signal.windows.hamming, torch.hamming_window,
       torch.signal.windows.hann, torch.hann_window, torch.signal.windows.kaiser,
       torch.kaiser_window, torch.signal.windows.nuttall]
    to: opferry_runtime.windows.$name
    examples:
      - "torch.hann_window(5, False, dtype=torch.float64, device='cpu', requires_grad=False), torch.hamming_window(4, periodic=True)"
      - "torch.blackman_window(4), torch.bartlett_window(5), torch.kaiser_window(5, True, 3.0)"

  - id: py.masked
    python:
      [torch.masked.amax, torch.masked.amin, torch.masked.argmax, torch.masked.argmin,
       torch.masked.cumprod, torch.masked.cumsum, torch.masked.log_softmax, torch.masked.logsumexp,
       torch.masked.mean, torch.masked.norm, torch.masked.normalize, torch.masked.prod,
       torch.masked.softmax, torch.masked.softmin, torch.masked.std, torch.masked.sum,
       torch.masked.var]
    to: opferry_runtime.masked.$name
    examples:
      - "torch.masked.mean(a, 1, mask=mask)"

  - id: py.assertions
    python: [torch._check, torch._assert]
    to: opferry_runtime.checks.$name
    examples:
      - "torch._check(x.ndim == 2, lambda: 'two'), torch._assert(mask.any(), 'some')"
      - "torch._check(False)"

  - id: py.block_diag
    python: torch.block_diag
    to: opferry_runtime.joining.$name
    examples:
      - "torch.block_diag(a, v, xl)"

  - id: py.other_values
    python: torch.renorm
    python_method: [torch.Tensor.renorm, torch.Tensor.renorm_]
    to: opferry_runtime.norms.$name
    examples:
      - "a.renorm(2, 0, 1.0)"

  - id: py.other_gradients
    python: [torch.cholesky_solve, torch.cholesky_inverse]
    python_method: [torch.Tensor.cholesky_solve, torch.Tensor.cholesky_inverse]
    to: opferry_runtime.linalg.older.$name
    examples:
      - "torch.cholesky_solve(a, pos[:, :3].tril())"

  - id: py.sparse
    python: [torch.sparse_coo_tensor, torch.sparse.mm]
    python_method: torch.Tensor.to_sparse
    to: opferry_runtime.sparse.$name
    caveat: Paddle's sparse tensors have few operations, and the runtime's functions take dense ones
    examples:
      - |
        made = torch.sparse_coo_tensor(picks[:2], a[0], (3, 3), dtype=x.dtype, device='cpu', requires_grad=False)
        plain = torch.sparse_coo_tensor([[0, 2, 2]], [1.0, 2, 3]).coalesce()
        parts = plain.indices(), plain.values(), plain.shape, plain.is_sparse
        made.to_dense(), torch.sparse.mm(made, b), parts, ties.to_sparse().to_dense()

  - id: py.sparse.dense
    python_method: torch.Tensor.to_dense
    to: opferry_runtime.sparse.$name
    examples:
      - "x.to_dense()"

  # Paddle has methods of these names. Those that no example runs are reported as unproved.
  - id: py.paddles_methods
    python_method:
      [torch.Tensor.apply_, torch.Tensor.coalesce, torch.Tensor.dense_dim,
       torch.Tensor.is_coalesced, torch.Tensor.sparse_dim]
    keep: true
    examples:
      - "torch.sparse_coo_tensor([[0, 0]], [1.0, 2]).coalesce().values()"

  - id: py.absent_from_paddle
    python_method:
      [torch.Tensor.align_as, torch.Tensor.align_to, torch.Tensor.as_strided_,
       torch.Tensor.as_strided_scatter, torch.Tensor.as_subclass, torch.Tensor.ccol_indices,
       torch.Tensor.chalf, torch.Tensor.col_indices, torch.Tensor.crow_indices,
       torch.Tensor.dim_order, torch.Tensor.geqrf, torch.Tensor.hardshrink, torch.Tensor.has_names,
       torch.Tensor.hash_tensor, torch.Tensor.int_repr, torch.Tensor.is_conj,
       torch.Tensor.is_inference, torch.Tensor.is_neg, torch.Tensor.is_nonzero,
       torch.Tensor.is_same_size, torch.Tensor.is_set_to, torch.Tensor.is_shared,
       torch.Tensor.is_signed, torch.Tensor.lu, torch.Tensor.map2_, torch.Tensor.map_,
       torch.Tensor.orgqr, torch.Tensor.ormqr,
       torch.Tensor.istft, torch.Tensor.polygamma_, torch.Tensor.q_per_channel_axis,
       torch.Tensor.q_per_channel_scales, torch.Tensor.q_per_channel_zero_points,
       torch.Tensor.q_scale, torch.Tensor.q_zero_point, torch.Tensor.refine_names,
       torch.Tensor.register_post_accumulate_grad_hook, torch.Tensor.rename_,
       torch.Tensor.resize_as, torch.Tensor.row_indices, torch.Tensor.set_,
       torch.Tensor.share_memory_, torch.Tensor.sparse_mask, torch.Tensor.sparse_resize_,
       torch.Tensor.sspaddmm, torch.Tensor.storage, torch.Tensor.storage_type,
       torch.Tensor.swapaxes_, torch.Tensor.swapdims_, torch.Tensor.to_mkldnn,
       torch.Tensor.to_padded_tensor, torch.Tensor.to_sparse_bsc, torch.Tensor.to_sparse_bsr,
       torch.Tensor.to_sparse_coo, torch.Tensor.to_sparse_csc, torch.Tensor.to_sparse_csr,
       torch.Tensor.unsafe_chunk, torch.Tensor.unsafe_split, torch.Tensor.unsafe_split_with_sizes,
       torch.Tensor.untyped_storage]
    python_attribute: torch.Tensor.retains_grad
    unsupported: Paddle's tensors lack this method, or have another of its name
    hint: use a dense tensor's own methods, such as data_ptr() and numel() in place of its storage
    examples:
      - "x.untyped_storage()"

  - id: py.stft
    python: torch.stft
    python_method: torch.Tensor.stft
    to: opferry_runtime.fft.$name
    examples:
      - "torch.stft(a.flatten(), 4, 2, 3, v[:3], True, 'constant', True, False, True)"

  - id: py.dlpack
    python: [torch.from_dlpack, torch.utils.dlpack.from_dlpack, torch.utils.dlpack.to_dlpack]
    to: paddle.utils.dlpack.$name
    examples:
      - |
        from torch.utils.dlpack import from_dlpack, to_dlpack
        from_dlpack(to_dlpack(x)).add_(1), torch.from_dlpack(xl.numpy())
