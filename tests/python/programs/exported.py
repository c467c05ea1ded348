"""Models for `test_export.py`. Each takes a batch of rows of 4, and the port must export them."""

import functools

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint


def row_max(x):
    return x.max(1)[0]


def row_sort(x):
    return x.sort(1)[0]


def row_median(x):
    return x.median(1)[0]


def halves(x):
    return x.split(1, 1)[0]


def remainder(x):
    return x.fmod(3.0)


def clamp(x):
    return x.clamp(0.0, 1.0)


def add_through_slice(x):
    y = x * 1
    y[:, :2] += 10
    return y


def scale_in_place(x):
    y = x * 1
    y.mul_(2)
    return y


def masked(x):
    return x.masked_fill(x < 0, 0.0)


def dense(x):
    return x.transpose(0, 1).contiguous().view(-1)


def with_ones(x):
    return x + torch.ones(4)


def spread(x):
    return x.std(1)


def sizes_as_numbers(x):
    rows, width = x.size()
    flat = x.view(rows * 2, width // 2) / x.size(0)
    return flat.reshape(rows, -1) + torch.arange(rows).unsqueeze(1) + x.numel()


def sizes_in_factories(x):
    return torch.cat([x, x.new_ones(x.size(0), 2), torch.zeros(*x.shape[:-1], 1)], 1)


def slices_of_the_batch(x):
    return torch.cat([x[:3], x[-1:], x[x.size(0) // 2 :], x[::2]])


def expanded_token(x):
    return torch.cat([x.mean(0, keepdim=True).expand(x.shape[0], -1), x], 1)


def type_test(x):
    return x * (isinstance(x, torch.Tensor) + 2 * isinstance(x, (int, torch.Tensor)))


def size_from_data(x):
    chosen = x[x[:, 0] > -0.5]
    return chosen.sum(0) / chosen.size(0)


def write_through_a_view(x):
    y = x * 1
    y.t()[1].mul_(3)
    y.view(-1, 2, 2)[:, 0].zero_()
    return y


def write_to_a_diagonal(x):
    y = x.detach().view(-1, 2, 2) * 1
    y.diagonal(0, 1, 2).add_(3)
    return y.view(-1, 4) * x


def write_to_a_base(x):
    y = x.detach() * 1
    row = y[:, 1]
    y.add_(5)
    return row + x[:, 0]


def write_to_a_copy(x):
    y = x * 1
    y[:, :2].clone().add_(1)
    y.view(-1, 2, 2).transpose(1, 2).contiguous().add_(1)
    y.view(-1, 2, 2).transpose(1, 2).reshape(-1).add_(1)
    return y


def write_by_a_mask(x):
    y = x * 1
    y[y < 0] = 7
    y[:, torch.tensor([0, 2])] = x[:, :2]
    return y


def write_to_a_kept_tensor(x):
    kept = [x * 1]
    F.relu(kept[0], inplace=True)
    return kept


def branch_on_data(x):
    y = x * 1
    if x[0, 0] > 0:
        y += x.max(1, keepdim=True)[0]
    return y


def write_around_a_branch(x):
    y = x * 1
    column = y[:, 0]
    y.t()[0].add_(1)
    if x[0, 0] > 0:
        x = x * 2
    z = x + y
    y[:, :2].mul_(3)
    return z + y + column.detach().unsqueeze(1)


def loop_over_the_batch(x):
    total = torch.zeros(4)
    for row in range(x.size(0)):
        total = total + x.detach()[row].clamp(min=0)
    return total * x


class Averaged(nn.Module):
    def forward(self, x):
        return x / x.shape[0]


_AVERAGED = Averaged()
_STEPS = [lambda x: _AVERAGED(x + 1)]


def module_in_a_lambda(x):
    return _STEPS[0](x)


def recomputed(x):
    return checkpoint(sizes_as_numbers, x, use_reentrant=False)


@torch.no_grad()
def _scale_of(x):
    return x.abs().sum() / x.shape[0]


def without_gradient(x):
    return x * _scale_of(x)


class Rounded(torch.autograd.Function):
    """Its gradient is not that of its forward pass."""

    @staticmethod
    def forward(ctx, x, shift, factor):
        ctx.save_for_backward(x)
        ctx.factor, ctx.rows = factor, x.size(0)
        signs = x > 0
        ctx.mark_non_differentiable(signs)
        return (x + shift).round(), signs

    @staticmethod
    def backward(ctx, gradient, _):
        (x,) = ctx.saved_tensors
        return gradient * x.clamp(min=0) * ctx.factor / ctx.rows, gradient, None


def custom_function(x):
    rounded, signs = Rounded.apply(x, x.mean(0), 3.0)
    return rounded * signs


class Cubed(torch.autograd.Function):
    @staticmethod
    @torch.amp.custom_fwd(device_type="cpu")
    def forward(ctx, x):
        ctx.save_for_backward(result := x**3 / x.shape[0])
        return result, x * 2

    @staticmethod
    @torch.autograd.function.once_differentiable
    @torch.amp.custom_bwd(device_type="cpu")
    def backward(ctx, gradient, unused):
        return gradient * ctx.saved_tensors[0] / gradient.shape[0] + unused


cubed = Cubed.apply


def decorated_function(x):
    return cubed(x)[0]


def _times(factor, offset=None):
    """It also accepts the function as its first argument, which is what Paddle tries."""

    def decorate(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            return function(*args, **kwargs) * factor

        return wrapper

    return decorate


@_times(3)
@_times(0.5)
def _decorated(x):
    return x.sum(1) / x.shape[0]


def decorators_with_arguments(x):
    return _decorated(x)


def inner_of_batches(x):
    return torch.inner(x[:, 0], x.sum(1))


def repeated_by_counts(x):
    return x.repeat_interleave(torch.tensor([1, 0, 2, 1]), 1)


def reads_values(x):
    return torch.tensor(x.tolist())


def unbinds_the_batch(x):
    return x.unbind(0)[0]


def needs_one_batch_size(x):
    return x.unflatten(0, (2, 3))


def writes_in_a_branch(x):
    y = x * 1
    if x[0, 0] > 0:
        y.mul_(2)
    return y


def draws_from_a_generator(x):
    return x + torch.rand(4, generator=torch.Generator())


def depends_on_the_batch(x):
    return torch.linalg.lstsq(x, x, driver="gels").residuals


def has_a_distribution(x):
    return torch.distributions.Normal(x, 1.0).rsample()


def squeezes_all(x):
    return x.sum(1, keepdim=True).squeeze()


def needs_three_rows(x):
    return x.narrow(0, 0, 3)


class Net(nn.Module):
    def __init__(self, f):
        super().__init__()
        self.f = f
        self.weight = nn.Parameter(torch.linspace(0.5, 2, 4))

    def forward(self, x):
        return self.f(x * self.weight)


class Counting(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(4))
        self.register_buffer("total", torch.zeros(4))

    def forward(self, x):
        y = x.mul_(2) * self.weight + self.total
        self.total.add_(x.add(1).sum(0)).mul_(0.5)
        return y


class Doubled(nn.Linear):
    def forward(self, x):
        return super().forward(x) * 2


class Shifted(Doubled):
    def forward(self, x):
        if x.sum() > 0:
            return super().forward(x) + 1
        return super().forward(x)


def _inherited():
    """The parametrization gives the layer a subclass, so no `super()` is in the object's class."""
    return nn.utils.parametrizations.weight_norm(Shifted(4, 3))


class Mixed(nn.Module):
    """Its child has the name of a tensor's method, and both of its sizes are dynamic."""

    def __init__(self):
        super().__init__()
        self.conv = nn.utils.weight_norm(nn.Conv1d(4, 8, 3, padding=1))
        self.parts = nn.ModuleDict({"norm": nn.Sequential(Net(without_gradient), nn.LayerNorm(4))})
        self.gru = nn.GRU(8, 4, batch_first=True, bidirectional=True)
        self.attention = nn.MultiheadAttention(8, 2, batch_first=True)

    def forward(self, x):
        parts = self.parts
        x = F.max_pool1d(self.conv(parts.norm(x).transpose(1, 2)), 1).transpose(1, 2)
        x = self.gru(x)[0]
        mask = nn.Transformer.generate_square_subsequent_mask(x.size(1))
        x = x + self.attention(x, x, x, attn_mask=mask)[0]
        return x.flatten(1)
