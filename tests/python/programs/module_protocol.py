"""Uses of modules, which test_modules.py runs as they are and converted."""

import copy
import pickle
from collections import OrderedDict

import torch
import torch.nn.functional as F
from torch import nn


def waves(*shape):
    return torch.arange(float(torch.Size(shape).numel())).sin().reshape(shape)


def filled(model):
    with torch.no_grad():
        for index, each in enumerate(model.parameters()):
            each.copy_((waves(*each.shape) + index).cos() / 2)
    return model


def error_of(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return None


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = nn.Parameter(torch.ones(3))
        self.body = nn.Sequential(nn.Linear(4, 3), nn.BatchNorm1d(3), nn.ReLU(inplace=True))
        self.again = self.body[0]
        self.cache = torch.zeros(2)
        self.register_buffer("steps", torch.tensor([2049]))
        self.register_buffer("passing", torch.ones(1), persistent=False)
        self.register_parameter("absent", None)

    def forward(self, x):
        return self.body(x) * self.scale


def check_the_tree():
    net = Net()
    walks = [
        *(net.named_parameters(), net.named_parameters("p", False), net.named_buffers()),
        *(net.named_parameters(remove_duplicate=False), net.named_children()),
        *(net.named_modules(), net.named_modules(remove_duplicate=False)),
    ]
    visited = []
    net.apply(lambda each: visited.append(type(each).__name__))
    found = net.get_submodule("body.1").eps, net.get_parameter("scale"), net.get_buffer("steps")
    names = [[name for name, _ in walk] for walk in walks]
    return names, visited, found, next(net.parameters()), list(net.state_dict()), repr(net)


def check_assignments():
    net = Net()
    net.steps, net.again, net.absent = torch.ones(1), None, nn.Parameter(torch.ones(1))
    net.passing, net.cache = torch.zeros(1), nn.Identity()
    del net.scale

    class Forgetful(nn.Module):
        def __init__(self):
            self.layer = nn.ReLU()

    mistakes = [
        lambda: setattr(net, "absent", torch.ones(1)),
        lambda: setattr(net, "body", 3),
        lambda: setattr(net, "steps", [1]),
        lambda: net.register_buffer("a.b", None),
        lambda: net.add_module("forward", nn.ReLU()),
        lambda: net.get_parameter("steps"),
        lambda: net.scale,
        lambda: net.train("yes"),
        lambda: net.to(torch.int32),
        lambda: nn.Module()(1),
        Forgetful,
    ]
    return list(net.state_dict()), list(net._modules), list(map(error_of, mistakes))


def check_names_that_paddle_uses():
    net = nn.Module()
    net.sublayers, net.backward = nn.ModuleList([nn.ReLU()]), nn.Tanh()
    net.register_buffer("full", torch.ones(1))
    return len(net.eval().sublayers), net.backward(net.double().full), list(net.state_dict())


def check_overrides_are_called():
    class Frozen(nn.Dropout):
        def train(self, mode=True):
            return super().train(False)

        def _apply(self, fn):
            self.grid = fn(torch.zeros(1))
            return super()._apply(fn)

    net = nn.Sequential(Frozen()).train().double()
    return net.training, net[0].training, net[0].grid


def check_casts_keep_parameters_and_gradients():
    net = filled(Net())
    scale, before = net.scale, net.state_dict()["scale"]
    net(waves(5, 4)).sum().backward()
    net.to("cpu", torch.float64)
    net(waves(5, 4).double()).sum().backward()
    kinds = [each.dtype for each in (before, net.cache, net.passing, scale.grad)]
    gradient = scale.grad.detach().float()
    later = net.half().scale.dtype, net.to(waves(1)).scale.dtype, net.steps.clone()
    return net.scale is scale, kinds, gradient, later, net.type(torch.float64).steps


def check_clearing_and_freezing():
    net = filled(Net())
    net(waves(5, 4)).sum().backward()
    net.zero_grad(set_to_none=False)
    zeros = net.scale.grad.detach().clone()
    net.zero_grad()
    net.body.requires_grad_(False)
    return zeros, net.scale.grad, [each.requires_grad for each in net.parameters()]


def check_loading():
    net, state = Net(), filled(Net()).state_dict()
    scale, complete = net.scale, repr(net.load_state_dict(state))
    partial = {"scale": waves(3).double(), "body.1.bias.x": 0, "other.weight": 0, "passing": 0}
    keys = tuple(net.load_state_dict(partial, strict=False))
    failures = [partial, {**state, "scale": waves(2)}, {**state, "scale": [1, 2, 3]}, [1]]
    errors = [error_of(lambda: Net().load_state_dict(each)) for each in failures]  # noqa: B023
    is_same = net.scale is scale
    net.load_state_dict({"scale": waves(3).double()}, strict=False, assign=True)
    return complete, keys, errors, is_same, scale, net.scale, net.scale.requires_grad


def check_a_state_dict_shares_memory():
    net = filled(Net())
    state = net.state_dict()
    state["scale"].mul_(2)
    kept = net.state_dict(prefix="p.", keep_vars=True)["p.scale"]
    return net.scale, state["scale"].requires_grad, kept is net.scale, list(state._metadata)


def check_state_hooks():
    calls = []

    class Versioned(nn.Linear):
        _version = 7

        def get_extra_state(self):
            return "extra"

        def set_extra_state(self, state):
            calls.append(state)

        def _load_from_state_dict(self, state, prefix, metadata, *rest):
            calls.append((prefix, metadata.get("version")))
            state[f"{prefix}bias"] = state.pop(f"{prefix}old")
            super()._load_from_state_dict(state, prefix, metadata, *rest)

    def rename(module, state, prefix, metadata):
        state["0.old"] = state.pop("0.bias")

    net = nn.Sequential(Versioned(1, 1))
    net.register_state_dict_post_hook(rename)
    net[0].register_state_dict_pre_hook(lambda module, prefix, keep: calls.append(prefix))
    net.register_load_state_dict_pre_hook(lambda module, state, *rest: calls.append(len(rest)))
    net.register_load_state_dict_post_hook(lambda module, keys: calls.append(tuple(keys)))
    state = net.state_dict()
    net.load_state_dict(state)
    return calls, list(state)


def check_forward_hooks():
    layer, x, calls = nn.Identity(), waves(2), []
    first = layer.register_forward_pre_hook(lambda module, args: args[0] + 1)
    layer.register_forward_pre_hook(lambda module, args: args[0] * 2, prepend=True)
    layer.register_forward_hook(lambda *given: calls.append(len(given)), with_kwargs=True)
    with layer.register_forward_hook(lambda module, args, result: -result):
        results = [layer(x), len(layer._forward_hooks)]
    first.remove()
    return results, layer(x), calls


def check_backward_hooks():
    class Pair(nn.Module):
        def forward(self, x, factor, y):
            return x * y * factor, x.sum()

    layer, seen = Pair(), []
    x, y = waves(3).requires_grad_(), waves(1).cos().requires_grad_()

    def record(module, of_inputs, of_outputs):
        seen.append(
            [None if each is None else each.detach() + 0 for each in of_inputs + of_outputs]
        )
        return of_inputs[0] * 3, None, of_inputs[2]

    layer.register_full_backward_pre_hook(lambda module, given: (given[0] * 2, given[1]))
    layer.register_full_backward_hook(record)
    product, total = layer(x, 2.0, y)
    loss = product.sum() + total
    loss.backward(retain_graph=True)
    loss.backward()
    return seen, x.grad, y.grad


class Tagged(nn.Parameter):
    def __new__(cls, data, tag="plain"):
        self = super().__new__(cls, data, True)
        self.tag = tag
        return self


def check_copies():
    net = filled(Net())
    net.scale.no_decay, results = True, []
    for twin in (copy.deepcopy(net), pickle.loads(pickle.dumps(nn.Sequential(net.body)))):
        twin(waves(5, 4)).sum().backward()
        last = list(twin.parameters())[-1]
        results.append((list(twin.state_dict().items()), isinstance(last, nn.Parameter), last.grad))
    twin, tagged = copy.deepcopy(net), Tagged(waves(2), "mine")
    kinds = isinstance(waves(1), nn.Parameter), isinstance(net.scale, Tagged), tagged.tag
    return results, twin.again is twin.body[0], net.scale.grad, net.body[1].running_mean, kinds


def check_initial_distributions():
    """The root mean square of each parameter."""
    layers = OrderedDict(
        linear=nn.Linear(100, 3000),
        convolution=nn.Conv2d(32, 3000, 2, groups=2),
        transposed=nn.ConvTranspose1d(30, 3000, 3, groups=10),
        bilinear=nn.Bilinear(16, 2, 3000),
        embedding=nn.Embedding(100, 100),
        recurrent=nn.GRU(30, 400),
        cell=nn.LSTMCell(30, 400),
        attention=nn.MultiheadAttention(100, 2, kdim=50),
        norm=nn.GroupNorm(1, 2),
        slope=nn.PReLU(),
    )
    transformer = nn.Transformer(64, 2, 1, 1, 128)
    matrices = [(name, each) for name, each in transformer.named_parameters() if each.ndim > 1]
    drawn = [*nn.Sequential(layers).named_parameters(), *matrices]
    return {name: float(each.detach().square().mean().sqrt()) for name, each in drawn}


def check_gradient_penalties():
    critic = nn.Sequential(
        *(nn.Conv2d(1, 4, 3, padding=1), nn.BatchNorm2d(4), nn.LeakyReLU(0.2, inplace=True)),
        *(nn.Conv2d(4, 4, 3, padding=1, groups=4), nn.MaxPool2d(2), nn.GroupNorm(2, 4)),
        *(nn.SiLU(inplace=True), nn.Upsample(scale_factor=2), nn.InstanceNorm2d(4), nn.Flatten()),
        *(nn.Linear(64, 5), nn.LayerNorm(5), nn.GELU(), nn.Linear(5, 3)),
    )
    x = waves(3, 1, 4, 4).requires_grad_()
    loss = F.cross_entropy(filled(critic)(x), torch.tensor([0, 2, 1]))
    (slopes,) = torch.autograd.grad(loss, x, create_graph=True)
    (slopes * slopes).sum().backward()
    return critic[0].weight.grad, critic[5].weight.grad, critic[-1].weight.grad
