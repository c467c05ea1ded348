# Modules, layers and their functions.
version: 1
rules:
  - id: py.module
    python: [torch.nn.Module, torch.nn.modules.Module, torch.nn.modules.module.Module]
    to: paddle.nn.Module
    examples:
      - |
        class Scale(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.weight = torch.nn.Parameter(v.clone())
            def forward(self, t):
                return t * self.weight
        layer = Scale().to(torch.float64)
        layer(xd).sum().backward()
        [each.grad for each in layer.parameters()]

  - id: py.parameter
    python: [torch.nn.Parameter, torch.nn.parameter.Parameter]
    to: paddle.nn.Parameter
    examples: ["torch.nn.Parameter(xd)", "torch.nn.Parameter(f0, requires_grad=False)"]

  - id: py.layer_helpers
    python:
      [torch.nn.modules.utils._ntuple, torch.nn.modules.utils._single, torch.nn.modules.utils._pair,
       torch.nn.modules.utils._triple, torch.nn.modules.utils._quadruple]
    to: opferry_runtime.layers.$name
    examples:
      - |
        from torch.nn.modules.utils import _ntuple, _pair, _quadruple, _single, _triple
        _single(1), _pair(2), _pair([3, 4]), _triple(5), _quadruple(6), _ntuple(5)(7)

  - id: py.convolutions
    python:
      [torch.conv1d, torch.conv2d, torch.conv3d, torch.nn.functional.conv1d,
       torch.nn.functional.conv2d, torch.nn.functional.conv3d, torch.nn.Conv1d, torch.nn.Conv2d,
       torch.nn.Conv3d]
    to: opferry_runtime.layers.$name
    examples:
      - "torch.nn.functional.conv1d(a[None], b.view(2, 3, 2), padding='same', dilation=3)"
      - "torch.conv2d(a[None, None], b.view(2, 1, 2, 3), v[:2], 1, 'same', (2, 1))"
      - "torch.conv3d(a[None, None, None], b.view(3, 1, 1, 2, 2), padding=1, stride=2)"
      - |
        results = []
        for rank, kind in enumerate((torch.nn.Conv1d, torch.nn.Conv2d, torch.nn.Conv3d), 1):
            layer = kind(1, 2, 2, padding="same", dilation=3, bias=False)
            torch.nn.init.constant_(layer.weight, 0.5)
            results.append(layer(a.view([1, 1] + [[12], [3, 4], [3, 2, 2]][rank - 1])))
        results

  - id: py.max_pool
    python: [torch.nn.MaxPool1d, torch.nn.MaxPool2d, torch.nn.MaxPool3d]
    to: opferry_runtime.layers.$name
    examples:
      - "torch.nn.MaxPool1d(2)(a[None]), torch.nn.MaxPool2d(2, 1, 1, ceil_mode=True)(a[None, None])"
      - "torch.nn.MaxPool3d(kernel_size=(1, 2, 2), stride=1)(a[None, None, None])"

  - id: py.batch_norm
    python: torch.nn.functional.batch_norm
    to: opferry_runtime.layers.$name
    examples:
      - |
        from torch.nn.functional import batch_norm
        trained = batch_norm(a, x[0], pos[0], b[0], b[1], True, 0.25, eps=0.01)
        trained, batch_norm(ad.view(3, 2, 2), None, None, training=True)
      - "torch.nn.functional.batch_norm(a.view(1, 3, 2, 2), x[:, 0], pos[:, 0], b[:, 0], b[:, 1])"

  - id: py.batch_norm.layers
    python: [torch.nn.BatchNorm1d, torch.nn.BatchNorm2d, torch.nn.BatchNorm3d]
    keep: true
    caveat: Paddle's running variance is the biased one, so results in evaluation differ a little
    examples: ["torch.nn.BatchNorm1d(4)(x).detach()"]

  - id: py.activations
    python:
      [torch.nn.functional.celu, torch.nn.functional.elu, torch.nn.functional.hardsigmoid,
       torch.nn.functional.hardswish, torch.nn.functional.hardtanh, torch.nn.functional.leaky_relu,
       torch.nn.functional.mish, torch.nn.functional.relu, torch.nn.functional.relu6,
       torch.nn.functional.selu, torch.nn.LeakyReLU, torch.nn.ReLU]
    to: opferry_runtime.activations.$name
    examples:
      - |
        import torch.nn.functional as F
        plain = F.hardsigmoid, F.hardswish, F.mish, F.relu, F.relu6, F.selu, F.elu, F.hardtanh
        written = [a * 4 for _ in plain]
        for function, each in zip(plain, written):
            function(each, inplace=True)
        written, F.celu(b, 2), F.elu(b, alpha=0.5), F.hardtanh(b, 0, 1), F.leaky_relu(y, 0.5, True)
      - "torch.nn.functional.relu(xh), torch.nn.ReLU()(a)"
      - "torch.nn.ReLU(inplace=True)(x), torch.nn.LeakyReLU(0.25, inplace=True)(a * b)"

  - id: py.lost_gradients
    python:
      [torch.nn.functional.binary_cross_entropy, torch.nn.functional.kl_div,
       torch.nn.functional.binary_cross_entropy_with_logits, torch.nn.BCELoss,
       torch.nn.BCEWithLogitsLoss, torch.nn.KLDivLoss]
    keep: true
    caveat: the target's gradient is not PyTorch's
    examples:
      - "torch.nn.functional.binary_cross_entropy(a.sigmoid(), mask.float())"
      - "torch.nn.functional.binary_cross_entropy_with_logits(a, pos / 2)"
      - "torch.nn.functional.kl_div(a, pos, reduction='sum'), torch.nn.KLDivLoss(reduction='sum')(a, pos)"
      - "torch.nn.BCELoss()(a.sigmoid(), pos / 2), torch.nn.BCEWithLogitsLoss()(a, pos / 2)"
