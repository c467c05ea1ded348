# Custom functions, backward passes, and the checks that packages test them with.
version: 1
rules:
  - id: py.autograd.function
    python:
      - torch.autograd.Function
      - torch.autograd.function.Function
      - torch.autograd.function.FunctionCtx
      - torch.autograd.function.once_differentiable
    to: opferry_runtime.autograd.$name
    examples:
      - |
        class Product(torch.autograd.Function):
            @staticmethod
            def forward(ctx: torch.autograd.function.FunctionCtx, p, factor, q):
                ctx.save_for_backward(p, None, q)
                ctx.factor = factor
                return p * q * factor
            @staticmethod
            @torch.autograd.function.once_differentiable
            def backward(ctx, g):
                p, nothing, q = ctx.saved_tensors
                return g * q * ctx.factor, nothing, g * p if ctx.needs_input_grad[2] else None
        Product.apply(a, 3, b), Product.apply(a * 2, 1, y), Product.apply(x, 1, y)
      - |
        class Pair(torch.autograd.Function):  # Gradients that are absent, shared, or too large.
            @staticmethod
            def forward(ctx, p, q, r, row):
                return p + q, p, p.argmax(), "text"
            @staticmethod
            def backward(ctx, g, h, index, text):
                return g + h + index, g, None, g.double(), None
        row = b[0] * 1
        Pair.apply(a, b, a.exp(), row), Pair.apply(b, b, b, row)[0] * a
      - |
        class Marked(torch.autograd.Function):
            @staticmethod
            def forward(ctx, p):
                ctx.set_materialize_grads(False)
                extra = p * 5
                ctx.mark_non_differentiable(extra)
                return p * 2, p * 3, extra
            @staticmethod
            def backward(ctx, g, unused, extra):
                assert unused is None and extra is None
                return g * 2
        first, _, extra = Marked.apply(a)
        first, extra
      - |
        class AddInto(torch.autograd.Function):
            @staticmethod
            def forward(ctx, out, p):
                ctx.mark_dirty(out)
                ctx.save_for_backward(out)
                return out.add_(p)
            @staticmethod
            def backward(ctx, g):
                return g * 2, g * ctx.saved_tensors[0]
        computed = a * 1
        AddInto.apply(computed, b) is computed, computed, AddInto.apply(x, b) is x, x
      - |
        class Exp(torch.autograd.Function):  # The second derivative passes through a saved output.
            @staticmethod
            def forward(p, scale=2.0):
                return (p * scale).exp()
            @staticmethod
            def setup_context(ctx, inputs, output):
                ctx.scale = inputs[1]
                ctx.save_for_backward(output)
            @staticmethod
            def backward(ctx, g):
                return g * ctx.saved_tensors[0] * ctx.scale, None
        with torch.no_grad():
            quiet = Exp.apply(a)
        torch.autograd.grad((Exp.apply(a) * 3).sum(), a, create_graph=True), quiet
      - |
        class Square(torch.autograd.Function):
            @staticmethod
            def forward(ctx, p):
                ctx.save_for_backward(p)
                return p * p
            @staticmethod
            @torch.autograd.function.once_differentiable
            def backward(ctx, g):
                return 2 * g * ctx.saved_tensors[0]
        (g,) = torch.autograd.grad((Square.apply(a) ** 2).sum(), a, create_graph=True)
        g.sum().backward()  # Raises.
      - |
        class Square(torch.autograd.Function):
            @staticmethod
            def forward(ctx, p):
                ctx.save_for_backward(p)
                return p * p
            @staticmethod
            def backward(ctx, g):
                return 2 * g * ctx.saved_tensors[0]
        p = a * 1
        result = Square.apply(p)
        p.add_(1)
        result.sum().backward()  # Raises.
      - |
        class TooFew(torch.autograd.Function):
            forward = staticmethod(lambda ctx, p, n: p * n)
            backward = staticmethod(lambda ctx, g: g)
        TooFew.apply(a, 2).sum().backward()  # Raises.
      - |
        class Twice(torch.autograd.function.Function):
            forward = staticmethod(lambda ctx, t: t * 2)
            backward = staticmethod(torch.autograd.function.once_differentiable(lambda ctx, g: g * 2))
        Twice.apply(a)

  - id: py.autograd.run
    python: [torch.autograd.grad, torch.autograd.backward]
    to: opferry_runtime.autograd.$name
    examples:
      - "torch.autograd.grad(a * b, [a, b], x)"
      - "torch.autograd.grad((a * 2).sum(), (a, b), allow_unused=True)"
      - "torch.autograd.grad((a * 2).sum(), (a, b), materialize_grads=True)[1].detach()"
      - "torch.autograd.grad((a * 2).sum(), (a, b))"
      - "torch.autograd.backward([a * b, a.sum()], [x, None])"
      - |
        torch.autograd.grad((a * a).sum(), a, only_inputs=True)

  - id: py.autograd.backward
    python_method: torch.Tensor.backward
    to: opferry_runtime.autograd.backward_method
    examples:
      - "(a * b).backward(gradient=xt)"
      - "(a * b).sum().backward(inputs=[b])"
      - "(a * b).backward()"
      - "x.sum().backward()"
      - |
        loss = (a * b).sum()
        loss.backward(retain_graph=True)
        loss.backward()

  - id: py.autograd.delete_gradient
    python_del: torch.Tensor.grad
    to: opferry_runtime.autograd.deletable
    examples:
      - |
        (a * b).sum().backward()
        del a.grad, y
        a.grad

  - id: py.autograd.context
    python_method:
      - torch.autograd.function.FunctionCtx.mark_dirty
      - torch.autograd.function.FunctionCtx.save_for_forward
    keep: true
    examples:
      - |
        class Bump(torch.autograd.Function):
            @staticmethod
            def forward(ctx, p):
                ctx.mark_dirty(p)
                ctx.save_for_forward(p)
                return p.add_(1)
            backward = staticmethod(lambda ctx, g: g)
        Bump.apply(a * 1)

  - id: py.autograd.mode
    python:
      [torch.no_grad, torch.enable_grad, torch.set_grad_enabled, torch.inference_mode,
       torch.is_inference_mode_enabled, torch.autograd.no_grad,
       torch.autograd.enable_grad,
       torch.autograd.grad_mode.enable_grad]
    to: opferry_runtime.gradients.$name
    examples:
      - |
        @torch.no_grad()
        def quiet(t):
            with torch.enable_grad():
                loud = t * 2
            return t * 3, loud, torch.is_grad_enabled()
        with torch.set_grad_enabled(False):
            off = a * 4
        quiet(a), off
      - |
        @torch.no_grad()
        def doubles(t):
            yield t * 2
            yield t * 3
        with torch.inference_mode(mode=True):
            inside = torch.is_inference_mode_enabled(), (a * 1).requires_grad
        with torch.set_grad_enabled(mode=False):
            off = torch.autograd.grad_mode.enable_grad()(lambda: a * 1)(), torch.autograd.no_grad(torch.autograd.enable_grad(torch.neg))(a)
        [(each.requires_grad, (a * 1).requires_grad) for each in doubles(a)], inside, off
      - |
        with torch.autograd.no_grad():
            with torch.autograd.enable_grad():
                inner = a * 2
            outer = a * 3
        inner.requires_grad, outer.requires_grad

  - id: py.autograd.is_enabled
    python: torch.is_grad_enabled
    to: paddle.$name
    examples:
      - "torch.is_grad_enabled()"

  - id: py.autograd.gradient
    python: torch.autograd.Variable
    python_attribute: [torch.Tensor.grad, torch.Tensor.data]
    to: opferry_runtime.gradients.$name
    examples:
      - |
        (a * b).sum().backward()
        old, kept = a.grad, b.grad.detach()
        a.grad, b.grad = old * 10, None
        x.data = xd[0]
        torch.autograd.Variable(y, requires_grad=True, volatile=False) * 2, old, kept, a.data, b.grad
      - "isinstance(x, torch.autograd.Variable), isinstance(1.0, torch.autograd.Variable)"

  - id: py.autograd.assign
    python_set: [torch.Tensor.grad, torch.Tensor.data]
    to: opferry_runtime.gradients.assigned
    examples:
      - |
        a.grad = y
        (a * 2).sum().backward()
        b.data = x
        x.add_(1)
        a.grad, b * 1
      - "a.grad = v"

  - id: py.deepcopy
    python: copy.deepcopy
    to: opferry_runtime.gradients.deepcopy
    examples:
      - |
        import copy
        (a * b).sum().backward()
        copy.deepcopy({'kept': [a]}, {})['kept'][0].grad

  - id: py.autograd.gradcheck
    python:
      - torch.autograd.gradcheck
      - torch.autograd.gradgradcheck
      - torch.autograd.gradcheck.gradcheck
      - torch.autograd.gradcheck.gradgradcheck
      - torch.autograd.gradcheck.GradcheckError
    to: opferry_runtime.testing.$name
    examples:
      - "torch.autograd.gradcheck(lambda p, n: (p.sin() * n, p.sum()), (ad, 2))"
      - "torch.autograd.gradgradcheck(lambda p: p * p * p, [ad])"
      - "torch.autograd.gradcheck(lambda p: p.detach() * 2, ad, raise_exception=False)"
      - "torch.autograd.gradcheck(lambda p: p * 2, xd)"
      - |
        from torch.autograd.gradcheck import GradcheckError, gradcheck, gradgradcheck
        class Square(torch.autograd.Function):
            @staticmethod
            def forward(ctx, p, slope, is_linked):
                ctx.save_for_backward(p)
                ctx.slope, ctx.is_linked = slope, is_linked
                return p * p
            @staticmethod
            def backward(ctx, g):
                (p,) = ctx.saved_tensors
                return ctx.slope * g * (p if ctx.is_linked else p.detach()), None, None
        def passes(check, *options):
            try:
                return check(Square.apply, (ad, *options))
            except GradcheckError:
                return False
        cases = (2, True), (2, False), (2.01, True)
        [passes(check, *case) for check in (gradcheck, gradgradcheck) for case in cases]
      - |
        z = torch.tensor([1 + 2j, -0.5j], dtype=torch.complex128, requires_grad=True)
        torch.autograd.gradcheck(lambda p: p * p, z)
      - |
        [torch.autograd.gradcheck(
            torch.exp, ad, eps=step, atol=1e-6, rtol=1e-4, nondet_tol=0.0, raise_exception=False,
            check_undefined_grad=False, check_grad_dtypes=True, fast_mode=False) for step in (1e-6, 0.5)]

  - id: py.jacobians
    python: [torch.func.jacfwd, torch.func.jacrev]
    to: opferry_runtime.func.$name
    caveat: each row takes a backward pass, no jvp or vmap is called, and the result has no gradient
    examples:
      - "torch.func.jacfwd(lambda p: (p * v).sin().sum(1))(x)"
      - "torch.func.jacrev(lambda p, q, r: (p * q, q.sum()), argnums=(0, 1, 2))(v, v, f0)"
      - "torch.func.jacfwd(torch.func.jacrev(lambda p: (p * p * p).sum()))(v)"
      - "torch.func.jacrev(lambda p: (p * 2, y), has_aux=True)(f0)"
      - "torch.func.jacfwd(lambda p: p * 2)(xl)"

  - id: py.autograd.forward_mode
    python: [torch.autograd.forward_ad.*, torch.func.*, torch.vmap]
    unsupported: Paddle has neither forward-mode differentiation nor function transforms
    hint: use reverse mode, or a loop
    examples: ["torch.func.vmap(abs)"]

  - id: py.testing.assert_close
    python: torch.testing.assert_close
    to: opferry_runtime.testing.$name
    examples:
      - |
        def agrees(p, q, **options):
            try:
                torch.testing.assert_close(p, q, **options)
            except AssertionError:
                return False
            return True
        [
            agrees(x, x + 1e-6), agrees(x, x + 1e-4), agrees(xd, xd + 1e-6), agrees(xl, xl + 1),
            agrees(x, x + 0.1, rtol=0, atol=0.2), agrees(x, x.double()), agrees(x, x[0]),
            agrees(x, x.double(), check_dtype=False), agrees(nans, nans), agrees(xh, xh),
            agrees(nans, nans, equal_nan=True), agrees([x, {"k": 1.0}], [x, {"k": 1 + 1e-9}]),
            agrees([x], [x, x]), agrees(mask, ~mask), agrees(f0, f0 + 1), agrees(hollow, hollow),
            agrees(xb, (xb.float() * 1.1).bfloat16()), agrees(xt, xt.contiguous(), check_stride=True),
        ]
      - "torch.testing.assert_close(x, x, rtol=0.1)"
      - |
        found = []
        for other in (x + 1e-2, x + 1, x.double(), x.t().contiguous().t(), nans):
            for is_strict in (False, True):
                try:
                    torch.testing.assert_close(
                        nans if other is nans else x, other, rtol=1e-3, atol=0.1, msg="apart",
                        equal_nan=not is_strict, check_dtype=is_strict, check_stride=is_strict,
                        check_device=is_strict, check_layout=is_strict, allow_subclasses=True)
                    found.append("close")
                except AssertionError as error:
                    found.append(str(error))
        found
