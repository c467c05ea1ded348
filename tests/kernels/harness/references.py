"""Each operator's definition, in float64 or exact integers, on any device."""

import torch


def layer_norm(x, weight, bias, epsilon=1e-5):
    """y, mean, rstd and variance."""
    x = x.double()
    mean = x.mean(1, keepdim=True)
    variance = (x - mean).square().mean(1, keepdim=True)
    rstd = (variance + epsilon).rsqrt()
    y = (x - mean) * rstd * (1 if weight is None else weight.double())
    return y if bias is None else y + bias.double(), mean[:, 0], rstd[:, 0], variance[:, 0]


def layer_norm_backward(dy, x, weight, epsilon=1e-5):
    normalised, _, rstd, _ = layer_norm(x, None, None, epsilon)
    dy = dy.double()
    g = dy if weight is None else dy * weight.double()
    centred = g - g.mean(1, keepdim=True) - normalised * (g * normalised).mean(1, keepdim=True)
    return rstd[:, None] * centred, (dy * normalised).sum(0), dy.sum(0)


def unique(x):
    """Values, first positions, inverse and counts, along dimension 0."""
    rows = (x.double() + 0.0 if x.is_floating_point() else x.long())[..., None].flatten(1)
    rows = rows.where(rows == rows, torch.nan) if x.is_floating_point() else rows
    order = torch.arange(len(x), device=x.device)
    for column in reversed(rows.unbind(1)):
        order = order[column[order].argsort(stable=True)]
    starts = torch.ones(len(x), dtype=torch.bool, device=x.device)
    starts[1:] = (rows[order[1:]] != rows[order[:-1]]).any(1)
    inverse = torch.empty_like(order)
    inverse[order] = starts.cumsum(0) - 1
    return x[order[starts]], order[starts], inverse, inverse.bincount()


def graph_reindex(centres, neighbours, counts):
    """Sources, destinations and nodes."""
    numbers = {}
    for node in [*centres.tolist(), *neighbours.tolist()]:
        numbers.setdefault(node, len(numbers))
    sources = [numbers[node] for node in neighbours.tolist()]
    destinations = [i % len(centres) for i, n in enumerate(counts.tolist()) for _ in range(n)]
    return [centres.new_tensor(values) for values in (sources, destinations, list(numbers))]


def llm_int8_linear(x, weight, scale, bias, threshold=6.0):
    x = x.double()
    within = x.abs() <= threshold
    outliers = ~within.all(0)
    ranges = torch.nn.functional.pad(x.abs().where(within, 0), (0, 1)).amax(1, keepdim=True)
    steps = (127 * x / ranges).where(~outliers & (ranges > 0), 0)
    quantised = steps.sign() * (steps.abs() + 0.5).floor()
    weight = weight.double().T
    y = (quantised @ weight * ranges / 127 + x[:, outliers] @ weight[outliers]) * scale.double()
    return y if bias is None else y + bias.double()
