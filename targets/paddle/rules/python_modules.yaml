# Modules, their parameters, and the utilities around them.
version: 1
rules:
  - id: py.namespace.nn
    python_module: torch.nn
    to: opferry_runtime.nn
    examples:
      - |
        from torch import nn
        hasattr(nn, "ReLU"), nn.ReLU()(a)

  - id: py.namespace.functional
    python_module: torch.nn.functional
    to: opferry_runtime.nn.functional
    examples:
      - |
        import torch.nn.functional as F
        getattr(F, "gelu")(a), F.relu(a)

  - id: py.namespace.init
    python_module: torch.nn.init
    to: opferry_runtime.nn.init
    examples:
      - |
        from torch.nn import init
        getattr(init, "ones_")(x), init.zeros_(y)

  - id: py.module
    python:
      [torch.nn.Module, torch.nn.modules.Module, torch.nn.modules.module.Module]
    to: opferry_runtime.nn.$name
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
      - |
        from torch.nn.modules.module import Module
        repr(Module()), repr(torch.nn.modules.Module())

  - id: py.module.keys
    python: torch.nn.modules.module._IncompatibleKeys
    to: opferry_runtime.nn.modules.module.$name
    examples:
      - |
        from torch.nn.modules.module import _IncompatibleKeys
        repr(_IncompatibleKeys([], [])), repr(_IncompatibleKeys(["a"], []))

  - id: py.parameter
    python:
      [torch.nn.Parameter, torch.nn.parameter.Parameter, torch.nn.Buffer, torch.nn.parameter.Buffer,
       torch.nn.UninitializedParameter, torch.nn.parameter.UninitializedParameter]
    to: opferry_runtime.nn.$name
    examples:
      - "torch.nn.Parameter(xd), torch.nn.Parameter(f0, requires_grad=False)"
      - |
        from torch import nn
        from torch.nn.parameter import Buffer, Parameter, UninitializedParameter
        layer = nn.Module()
        layer.kept, layer.passing = nn.Buffer(x, persistent=True), Buffer(y, persistent=False)
        layer.frozen = Parameter(xl, False)
        layer.late = UninitializedParameter(False, "cpu", torch.float64)
        was_lazy = isinstance(layer.late, nn.UninitializedParameter)
        layer.late.materialize((0, 2))
        list(layer.state_dict().items()), list(layer.named_buffers()), was_lazy
      - "torch.nn.Parameter(xl)"

  - id: py.containers
    python:
      [torch.nn.Sequential, torch.nn.ModuleList, torch.nn.ModuleDict, torch.nn.ParameterList,
       torch.nn.ParameterDict]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch import nn
        from collections import OrderedDict
        stack = nn.Sequential(OrderedDict(first=nn.ReLU(), second=nn.Tanh())).append(nn.GELU())
        longer = stack[1:] + nn.Sequential(nn.Sigmoid(), nn.ELU()) * 2
        longer.insert(1, nn.Mish())
        del longer[-2]
        layers = nn.ModuleList([nn.ReLU(), nn.ReLU(), stack])
        layers += [nn.Tanh(), None]
        layers[0], taken = layers.pop(3), layers[-2:]
        named = nn.ModuleDict({"b": nn.ReLU(), "a": nn.Tanh()})
        named.update([("c", stack[-1])])
        list(map(repr, (stack, longer, layers, taken, named))), longer(a), list(named), "a" in named
      - |
        from torch import nn
        listed = nn.ParameterList([x, nn.Parameter(y), 3]).append(v)
        named = nn.ParameterDict({"b": x, "a": nn.Parameter(v)})
        named["c"] = named.pop("b")
        list(listed.named_parameters()), len(listed[1:]), list(named.items()), len(named)

  - id: py.init
    python:
      [torch.nn.init.calculate_gain, torch.nn.init._calculate_fan_in_and_fan_out,
       torch.nn.init._calculate_correct_fan, torch.nn.init.constant_, torch.nn.init.ones_,
       torch.nn.init.zeros_, torch.nn.init.eye_, torch.nn.init.dirac_, torch.nn.init.uniform_,
       torch.nn.init.normal_, torch.nn.init.trunc_normal_, torch.nn.init.xavier_uniform_,
       torch.nn.init.xavier_normal_, torch.nn.init.kaiming_uniform_, torch.nn.init.kaiming_normal_,
       torch.nn.init.orthogonal_, torch.nn.init.sparse_, torch.nn.init.constant, torch.nn.init.eye,
       torch.nn.init.dirac, torch.nn.init.uniform, torch.nn.init.normal,
       torch.nn.init.xavier_uniform, torch.nn.init.xavier_normal, torch.nn.init.kaiming_uniform,
       torch.nn.init.kaiming_normal, torch.nn.init.orthogonal, torch.nn.init.sparse]
    to: opferry_runtime.nn.init.$name
    examples:
      - |
        from torch.nn import init
        kernel = torch.empty(4, 3, 3)
        [
            init.constant_(x, 3), init.constant(xl, 2), init.ones_(xt), init.zeros_(y[1]),
            init.eye_(xd), init.eye(xh), init.dirac_(kernel, 2), init.dirac(kernel.clone(), 1),
            init.calculate_gain("leaky_relu", 0.5), init.calculate_gain("tanh"),
            init._calculate_fan_in_and_fan_out(kernel),
            init._calculate_correct_fan(v[None], "fan_out"),
        ]
      - |
        from torch.nn import init
        g, new = torch.Generator(), lambda: torch.empty(100, 400)
        drawn = [  # With the mean and the deviation that each should have.
            (init.uniform_(new(), 1, 4, g), 2.5, 0.866), (init.uniform(new(), 1, 4), 2.5, 0.866),
            (init.normal_(new(), 1, 2, g), 1, 2), (init.normal(new(), 1, 2), 1, 2),
            (init.trunc_normal_(new(), 1, 2, 1, 9, g), 2.595, 1.205),
            (init.xavier_uniform_(new(), 2, g), 0, 0.1265),
            (init.xavier_uniform(new(), 2), 0, 0.1265),
            (init.xavier_normal_(new(), 2, g), 0, 0.1265),
            (init.xavier_normal(new(), 2), 0, 0.1265),
            (init.kaiming_uniform_(new(), 1, "fan_out", "leaky_relu", g), 0, 0.1),
            (init.kaiming_uniform(new(), 0, "fan_in", "relu"), 0, 0.0707),
            (init.kaiming_normal_(new(), 1, "fan_in", "leaky_relu", g), 0, 0.05),
            (init.kaiming_normal(new(), 0, "fan_out", "relu"), 0, 0.1414),
            (init.orthogonal_(new(), 2, g), 0, 0.1), (init.orthogonal(new().T, 2), 0, 0.1),
            (init.sparse_(new(), 0.75, 2, g), 0, 1), (init.sparse(new(), 0.75, 2), 0, 1),
        ]
        errors = [(abs(t.mean() - m) + abs(t.std() - s)).item() / s for t, m, s in drawn]
        assert max(errors) < 0.08, errors
        square = init.orthogonal_(torch.empty(3, 5))
        square @ square.T, (init.sparse_(new(), 0.25) == 0).sum(0)

  - id: py.module.utilities
    python:
      [torch.nn.utils.clip_grad_norm_, torch.nn.utils.clip_grad_norm,
       torch.nn.utils.clip_grad_value_, torch.nn.utils.clip_grads_with_norm_,
       torch.nn.utils.get_total_norm, torch.nn.utils.parameters_to_vector,
       torch.nn.utils.vector_to_parameters, torch.nn.utils.weight_norm,
       torch.nn.utils.remove_weight_norm, torch.nn.utils.spectral_norm,
       torch.nn.utils.remove_spectral_norm, torch.nn.utils.clip_grad.clip_grad_norm_,
       torch.nn.utils.clip_grad.clip_grad_value_,
       torch.nn.utils.convert_parameters.parameters_to_vector,
       torch.nn.utils.convert_parameters.vector_to_parameters]
    to: opferry_runtime.nn.utils.$name
    examples:
      - |
        from torch.nn import utils
        both = [torch.nn.Parameter(x), torch.nn.Parameter(v), torch.nn.Parameter(f0)]
        (both[0] * y * both[1]).sum().backward()
        norms = [
            utils.clip_grad_norm_(both, 4, 2, True, False), utils.clip_grad_norm(both, 5, 1, True),
            utils.clip_grad.clip_grad_norm_(iter(both), 100, "inf", False, None),
            utils.get_total_norm([x, v], 3, True, False), utils.clip_grad_norm_(both[2], 1),
        ]
        utils.clip_grad_norm(both, 4.5, foreach=False)
        utils.clip_grads_with_norm_(both, 1, norms[0], False)
        utils.clip_grad_value_(both[0], 0.05, False)
        utils.clip_grad.clip_grad_value_(both, 0.1, None)
        norms, both[0].grad, both[1].grad
      - |
        from torch.nn import utils
        both = [torch.nn.Parameter(x), torch.nn.Parameter(v)]
        utils.vector_to_parameters(utils.parameters_to_vector(both).flip(0), both)
        flat = utils.convert_parameters.parameters_to_vector(both)
        utils.convert_parameters.vector_to_parameters(flat * 2, both)
        both
      - |
        from torch import nn
        def filled(layer):
            nn.utils.vector_to_parameters(torch.arange(500.0).sin() / 2, layer.parameters())
            return layer
        layer = filled(nn.utils.weight_norm(nn.Conv1d(3, 2, 2), "weight", 1))
        result, keys = layer(a), list(layer.state_dict())
        result.sum().backward(retain_graph=True)
        gradient = layer.weight_g.grad.detach().clone()
        result, keys, gradient, nn.utils.remove_weight_norm(layer, "weight").weight
      - |
        from torch import nn
        def filled(layer):
            nn.utils.vector_to_parameters(torch.arange(500.0).sin() / 2, layer.parameters())
            return layer
        layer = filled(nn.utils.spectral_norm(nn.Linear(4, 2), "weight", 2, 1e-6, 0))
        layer.load_state_dict({**layer.state_dict(), "weight_u": v[:2], "weight_v": v})
        results = layer(a), layer(b), layer.eval()(a), list(layer.state_dict().items())
        results, nn.utils.remove_spectral_norm(layer, "weight").weight

  - id: py.module.utilities.paths
    python:
      [torch.nn.utils.weight_norm.weight_norm, torch.nn.utils.weight_norm.remove_weight_norm,
       torch.nn.utils.weight_norm.WeightNorm, torch.nn.utils.spectral_norm.spectral_norm,
       torch.nn.utils.spectral_norm.remove_spectral_norm, torch.nn.utils.spectral_norm.SpectralNorm]
    to: opferry_runtime.nn.utils.$name
    examples:
      - |
        from torch.nn.utils.spectral_norm import SpectralNorm, remove_spectral_norm, spectral_norm
        from torch.nn.utils.weight_norm import WeightNorm, remove_weight_norm, weight_norm
        layer = spectral_norm(weight_norm(torch.nn.Linear(2, 2), "bias", 0), "weight", 1, 0.1, 0)
        first, second = layer._forward_pre_hooks.values()
        kinds = isinstance(first, WeightNorm), isinstance(second, SpectralNorm)
        kinds, list(remove_spectral_norm(remove_weight_norm(layer, "bias"), "weight").state_dict())

  - id: py.parametrize
    python:
      [torch.nn.utils.parametrize.register_parametrization,
       torch.nn.utils.parametrize.remove_parametrizations,
       torch.nn.utils.parametrize.is_parametrized,
       torch.nn.utils.parametrize.type_before_parametrizations]
    to: opferry_runtime.nn.utils.parametrize.$name
    examples:
      - |
        from torch import nn
        def filled(layer):
            nn.utils.vector_to_parameters(torch.arange(500.0).sin() / 2, layer.parameters())
            return layer
        from torch.nn.utils import parametrize
        layer = filled(nn.Linear(4, 2))
        parametrize.register_parametrization(layer, "weight", nn.Tanh(), unsafe=True)
        during = layer(a), repr(layer), list(layer.state_dict())
        kind = parametrize.type_before_parametrizations(layer).__name__
        is_on = parametrize.is_parametrized(layer, "weight")
        during, kind, is_on, parametrize.remove_parametrizations(layer, "weight", True).weight

  - id: py.parametrizations
    python:
      [torch.nn.utils.parametrizations.weight_norm, torch.nn.utils.parametrizations.spectral_norm]
    to: opferry_runtime.nn.utils.parametrizations.$name
    examples:
      - |
        from torch import nn
        def filled(layer):
            nn.utils.vector_to_parameters(torch.arange(500.0).sin() / 2, layer.parameters())
            return layer
        from torch.nn.utils.parametrizations import spectral_norm, weight_norm
        scaled = weight_norm(nn.Linear(4, 3, False), "weight", 0)
        scaled.load_state_dict({"weight_g": pos[:, :1], "weight_v": x})
        bounded = filled(spectral_norm(nn.Linear(4, 2), "weight", 1, 1e-6, 0))
        vectors = {"parametrizations.weight.0._u": v[:2], "parametrizations.weight.0._v": v}
        bounded.load_state_dict(vectors, strict=False)
        scaled(a), bounded(a), list(scaled.state_dict()), list(bounded.state_dict().items())

  - id: py.sequences
    python:
      [torch.nn.utils.rnn.PackedSequence, torch.nn.utils.rnn.invert_permutation,
       torch.nn.utils.rnn.pack_padded_sequence, torch.nn.utils.rnn.pad_packed_sequence,
       torch.nn.utils.rnn.pad_sequence, torch.nn.utils.rnn.unpad_sequence,
       torch.nn.utils.rnn.pack_sequence, torch.nn.utils.rnn.unpack_sequence]
    to: opferry_runtime.nn.utils.rnn.$name
    examples:
      - |
        from torch.nn.utils import rnn
        parts = [a[:1], b, a[1:]]
        padded = rnn.pad_sequence(parts, True, -1, "left"), rnn.pad_sequence([idx, idx[:1]])
        packed = rnn.pack_sequence(parts, enforce_sorted=False)
        again = rnn.PackedSequence(packed.data, packed.batch_sizes, packed.sorted_indices, None)
        [
            padded, tuple(again.to(torch.float64))[1:], rnn.unpack_sequence(packed),
            rnn.pad_packed_sequence(again, True, 7, 4), rnn.invert_permutation(again[2]),
            rnn.unpad_sequence(a, torch.tensor([1, 3, 2]), True),
            tuple(rnn.pack_padded_sequence(a, torch.tensor([3, 3, 2, 1]))),
        ]
      - "torch.nn.utils.rnn.pack_sequence([v[:1], v])"
