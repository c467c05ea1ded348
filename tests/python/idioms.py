"""Everyday PyTorch that a renaming of its calls gets wrong on Paddle. test_idioms.py runs it."""

import copy
import io
import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, Dataset, IterableDataset, TensorDataset


def seq(*shape):
    return torch.arange(math.prod(shape), dtype=torch.float32).sin().reshape(shape)


def fill(m):
    with torch.no_grad():
        for p in m.parameters():
            if p.requires_grad:
                p.copy_(seq(*p.shape) * 0.5 + 0.1)
    return m


def train(opt, *ps, steps=4):
    for _ in range(steps):
        opt.zero_grad()
        sum((p**3).sum() for p in ps).backward()
        opt.step()
    return list(ps)


def rates(opt, sched, w):
    moved = []
    for _ in range(8):
        opt.zero_grad()
        w.sum().backward()
        before = w.item()
        opt.step()
        sched.step()
        moved.append(before - w.item())
    return torch.tensor(moved)


def example_as_tensor_a():
    x = seq(2).requires_grad_()
    (torch.as_tensor(x) * x).sum().backward()
    return x.grad


def example_as_tensor_c():
    a = np.zeros(2, np.float32)
    torch.as_tensor(a).add_(1)
    return a.tolist()


def example_batchnorm_option_a():
    m = nn.BatchNorm1d(2, track_running_stats=False).eval()
    return m(seq(4, 2) + 5)


def example_batchnorm_option_c():
    m = nn.BatchNorm1d(2, momentum=None)
    m(seq(400, 2) + 5)
    m.eval()
    return m(seq(1, 2)).round()


def example_batchnorm_state_a():
    return sorted(nn.BatchNorm2d(2).state_dict())


def example_batchnorm_state_c():
    m = nn.BatchNorm1d(2)
    with torch.no_grad():
        for p in m.parameters():
            p.fill_(0.5)
    return m.eval()(seq(2, 2))


def example_batchnorm_state_e():
    m = nn.BatchNorm1d(2)
    m.load_state_dict(
        {"running_mean": torch.ones(2) * 5, "running_var": torch.ones(2) * 4}, strict=False
    )
    return m.eval()(seq(2, 2))


def example_batchnorm_variance_a():
    m = nn.BatchNorm1d(2)
    x = seq(4, 2) * 3
    m(x)
    m.eval()
    return m(x)


def example_batchnorm_variance_c():
    m = nn.BatchNorm2d(2, momentum=0.5)
    x = seq(2, 2, 2, 2) * 3
    m(x)
    m.eval()
    return m(x)


def example_byte_mask():
    return seq(3)[torch.tensor([1, 0, 1], dtype=torch.uint8)]


def example_cat_a():
    return torch.cat([torch.tensor([]), seq(3, 2)])


def example_ceil_mode_a():
    return nn.MaxPool2d(1, 2, ceil_mode=True)(seq(1, 1, 4, 4))


def example_ceil_mode_c():
    return F.max_pool2d(seq(1, 1, 5, 5), 2, 2, 1, ceil_mode=True)


def example_class_name_a():

    def init(k):
        if "BatchNorm2d" in type(k).__name__:
            nn.init.constant_(k.weight, 0.5)

    m = nn.Sequential(nn.BatchNorm2d(2))
    m.apply(init)
    return m[0].weight


def example_clone_layout():
    return (seq(3, 4).t().clone().stride(), torch.empty_like(seq(3, 4).t()).stride())


def example_constructor_dtype_a():
    return torch.Tensor(np.ones(2))


def example_constructor_dtype_c():
    return torch.tensor([np.ones(2), np.ones(2)])


def example_constructor_dtype_e():
    torch.set_default_dtype(torch.float64)
    out = torch.arange(2) / 3
    torch.set_default_dtype(torch.float32)
    return out


def example_constructor_range():
    return torch.tensor(range(3))


def example_cross_entropy_axis_a():
    return nn.CrossEntropyLoss()(seq(2, 3, 3, 3), torch.arange(18).reshape(2, 3, 3) % 3)


def example_cross_entropy_axis_c():
    return nn.CrossEntropyLoss()(seq(2, 3, 4, 5), torch.arange(40).reshape(2, 4, 5) % 3)


def example_cross_entropy_ignore_a():
    x = seq(4, 3).requires_grad_()
    loss = F.cross_entropy(x, torch.tensor([0, -100, 2, 1]))
    loss.backward()
    return (loss.detach(), x.grad)


def example_cross_entropy_smooth_a():
    return F.cross_entropy(
        seq(4, 3), torch.tensor([0, 1, 2, 1]), label_smoothing=0.1, ignore_index=1
    )


def example_cross_entropy_smooth_c():
    return nn.CrossEntropyLoss(label_smoothing=0.1)(seq(4, 3), torch.tensor([0, -100, 2, 1]))


def example_cross_entropy_soft():
    return F.cross_entropy(seq(4, 3), seq(4, 3).cos().softmax(1))


def example_cross_entropy_twice():
    x = seq(4, 3).requires_grad_()
    loss = F.cross_entropy(x, torch.tensor([0, 1, 2, 1]))
    loss.backward(retain_graph=True)
    loss.backward()
    return x.grad


def example_defaults_a():
    return F.grid_sample(seq(1, 1, 4, 5), seq(1, 2, 2, 2) * 0.9)


def example_defaults_c():
    w = nn.Parameter(torch.ones(1))
    opt = torch.optim.AdamW([w], lr=1.0)
    w.grad = torch.zeros(1)
    opt.step()
    return w


def example_defaults_e():
    return torch.equal(F.alpha_dropout(torch.ones(50), 0.5), torch.ones(50))


def example_distribution_a():
    return torch.distributions.Categorical(logits=torch.tensor([1.0, 3.0, -1.0])).log_prob(
        torch.tensor([0, 1, 2])
    )


def example_distribution_c():
    mu = torch.zeros(2, requires_grad=True)
    d = torch.distributions.Normal(mu, torch.ones(2))
    a = d.sample()
    d.log_prob(a).sum().backward()
    return torch.allclose(mu.grad, a.detach(), atol=1e-05)


def example_embedding_padding_a():
    m = fill(nn.Embedding(4, 2, padding_idx=1))
    return m(torch.tensor([1, 2]))


def example_grad_fn():
    x = seq(2).requires_grad_()
    return x.grad_fn is None


def example_index_bounds_a():
    try:
        return seq(3)[torch.tensor([5])]
    except IndexError:
        return "IndexError"


def example_index_bounds_c():
    x = seq(6)
    try:
        x[:3][torch.tensor([3])] = 1
    except IndexError:
        return "IndexError"
    return x


def example_init_default_a():
    m = nn.Conv2d(64, 64, 3)
    return (round(m.weight.std().item(), 2), bool(m.bias.abs().sum() > 0))


def example_init_default_c():
    m = nn.ConvTranspose2d(256, 4, 3)
    return (m.weight.std().item() > 0.07, bool(m.bias.abs().sum() > 0))


def example_init_fan_a():
    m = nn.Linear(100, 1600)
    nn.init.kaiming_normal_(m.weight)
    return round(m.weight.std().item(), 2)


def example_init_fan_c():
    return nn.init._calculate_fan_in_and_fan_out(torch.empty(4, 2))


def example_init_result_a():
    return nn.Parameter(nn.init.constant_(torch.empty(2), 3.0))


def example_init_result_c():
    w = nn.init.orthogonal_(torch.empty(3, 5))
    return w @ w.t()


def example_inplace_activation_a():
    m = fill(nn.Sequential(nn.Linear(2, 2), nn.ReLU(inplace=True)))
    return m(seq(2, 2))


def example_inplace_activation_c():
    return nn.LeakyReLU(0.2, inplace=True)(seq(5) - 0.2)


def example_inplace_activation_e():
    x = seq(5) - 0.2
    y = nn.LeakyReLU(0.2, True)(x)
    return y * 2 + x


def example_instancenorm_a():
    m = nn.Sequential(fill(nn.Conv2d(1, 2, 1)), nn.InstanceNorm2d(2))
    opt = torch.optim.SGD(m.parameters(), lr=0.5)
    x = seq(2, 1, 2, 2)
    (m(x) * x).sum().backward()
    opt.step()
    return m(x).detach().round(decimals=2)


def example_interpolate_a():
    x = seq(1, 1, 4, 4)
    return F.interpolate(x, size=(1, 1), mode="bilinear", align_corners=False)


def example_interpolate_c():
    x = seq(1, 2, 5)
    return F.interpolate(x, size=8, mode="linear")


def example_kept_gradient_a():
    w = nn.Parameter(torch.tensor([1.0, -2.0, 0.5]))
    opt = torch.optim.SGD([w], lr=0.1)
    (w * w).sum().backward()
    kept = w.grad.detach()
    opt.zero_grad()
    return kept.sum()


def example_kept_gradient_c():
    x = seq(2).requires_grad_()
    (x * 2).sum().backward()
    old = x.grad
    x.grad = old * 10
    return (old, x.grad)


def example_kept_gradient_e():
    x = seq(2).requires_grad_()
    (x * 2).sum().backward()
    return copy.deepcopy(x).grad


def example_kink_a():
    x = torch.zeros(2, requires_grad=True)
    F.binary_cross_entropy_with_logits(x, torch.tensor([1.0, 0.0]), reduction="sum").backward()
    return x.grad


def example_layer_attribute_a():
    m = nn.Conv2d(2, 4, 3, stride=2)
    return (m.in_channels, m.out_channels, m.kernel_size, m.stride)


def example_layer_attribute_c():
    m = nn.Conv2d(1, 1, 1)
    m.reset_parameters()
    return 1


def example_loader_a():

    class Rows(Dataset):
        def __len__(self):
            return 4

        def __getitem__(self, i):
            return (torch.full((2,), float(i)), i)

    return list(DataLoader(Rows(), batch_size=2, num_workers=1))


def example_loader_c():

    class Rows(IterableDataset):
        def __iter__(self):
            return ((i, i * 2) for i in range(5))

    return list(DataLoader(Rows(), batch_size=2))


def example_log_softmax_clip_a():
    return F.log_softmax(torch.tensor([0.0, -100.0, float("-inf")]), dim=0)


def example_missing_method_a():
    return seq(2, 3).log_softmax(1)


def example_missing_method_c():
    return seq(3).new(2).zero_()


def example_module_cast_a():
    m = nn.Module()
    m.register_buffer("ids", torch.tensor([2049, 5]))
    m.half()
    return m.ids


def example_no_grad_generator():

    @torch.no_grad()
    def items(t):
        yield (t * 2)
        yield (t * 3)

    x = seq(2).requires_grad_()
    return [(v.requires_grad, (x * 1).requires_grad) for v in items(x)]


def example_none_index_a():
    return seq(3, 4)[None, :, [1, 0]]


def example_none_index_c():
    x = seq(3, 4)
    i = torch.tensor([1, 0])
    return x[None, i]


def example_none_index_e():
    x = seq(3, 4)
    x[..., None, torch.tensor([1, 0])] = 5
    return x


def example_optimizer_api_a():
    w = nn.Parameter(torch.tensor([1.0, -2.0, 0.5]))
    opt = torch.optim.SGD([w], lr=0.1)

    def closure():
        opt.zero_grad()
        loss = (w * w).sum()
        loss.backward()
        return loss

    opt.step(closure)
    return w


def example_optimizer_api_c():
    w = nn.Parameter(torch.tensor([1.0, -2.0, 0.5]))
    opt = torch.optim.Adam([w], lr=1, weight_decay=0)
    return train(opt, w)


def example_optimizer_resume_a():
    w = nn.Parameter(torch.tensor([1.0, -2.0, 0.5]))
    opt = torch.optim.Adam([w], lr=0.1)
    train(opt, w)
    state = opt.state_dict()
    w = nn.Parameter(w.detach().clone())
    opt = torch.optim.Adam([w], lr=0.1)
    opt.load_state_dict(state)
    return train(opt, w)


def example_optimizer_resume_c():
    w = nn.Parameter(torch.tensor([1.0, -2.0, 0.5]))
    opt = torch.optim.SGD([w], lr=0.01)
    state = opt.state_dict()
    opt = torch.optim.SGD([w], lr=0.1)
    opt.load_state_dict(state)
    return train(opt, w)


def example_param_group_a():
    w = nn.Parameter(torch.tensor([1.0, -2.0, 0.5]))
    v = nn.Parameter(torch.tensor([0.3, 2.0]))
    opt = torch.optim.SGD([{"params": [w]}, {"params": [v], "lr": 0.001}], lr=0.05)
    return train(opt, w, v)


def example_param_group_c():
    w = nn.Parameter(torch.tensor([1.0, -2.0, 0.5]))
    v = nn.Parameter(torch.tensor([0.3, 2.0]))
    opt = torch.optim.AdamW(
        [{"params": [w], "betas": (0.1, 0.5), "eps": 0.1}, {"params": [v]}], lr=0.1
    )
    return train(opt, w, v)


def example_param_group_e():
    w = nn.Parameter(torch.tensor([1.0, -2.0, 0.5]))
    opt = torch.optim.SGD([w], lr=0.1)
    for g in opt.param_groups:
        g["lr"] = 0.001
    return train(opt, w)


def example_param_group_g():
    w = nn.Parameter(torch.zeros(1))
    opt = torch.optim.SGD([{"params": [w], "lr": 0.5}], lr=0.01)
    return rates(opt, torch.optim.lr_scheduler.StepLR(opt, 2, 0.5), w)


def example_parameter_shape_a():
    m = fill(nn.LayerNorm([2, 3]))
    return (m(seq(2, 2, 3)), m.weight.shape)


def example_parameter_shape_c():
    return (len(nn.GRU(2, 3).state_dict()), len(list(nn.GRU(2, 3).parameters())))


def example_parameters_list_a():
    return next(nn.Linear(2, 2).parameters()).dtype


def example_plain_attribute():
    m = nn.Module()
    m.cache = seq(2)
    return len(list(m.buffers()))


def example_pool_dilation():
    return F.max_pool2d(seq(1, 1, 4, 4), 2, stride=2, padding=0, dilation=1)


def example_positional_a():
    m = nn.Module().eval()
    return torch.equal(F.dropout(torch.ones(200), 0.5, m.training), torch.ones(200))


def example_positional_c():
    return F.max_pool2d(seq(1, 1, 5, 5), 2, 2, 0, 1)


def example_positional_e():
    return nn.LayerNorm(3, 0.1, False)(seq(2, 3))


def example_rmsprop_eps_a():
    w = nn.Parameter(torch.zeros(1))
    opt = torch.optim.RMSprop([w], lr=0.01)
    w.grad = torch.full((1,), 0.0001)
    opt.step()
    return w


def example_scheduler_a():
    w = nn.Parameter(torch.zeros(1))
    opt = torch.optim.SGD([w], lr=0.5)
    a = torch.optim.lr_scheduler.ExponentialLR(opt, 0.5)
    b = torch.optim.lr_scheduler.MultiStepLR(opt, [100])
    w.sum().backward()
    opt.step()
    a.step()
    b.step()
    opt.step()
    return w


def example_scheduler_c():
    w = nn.Parameter(torch.zeros(1))
    opt = torch.optim.SGD([w], lr=0.5)
    return rates(opt, torch.optim.lr_scheduler.CyclicLR(opt, 0.1, 1.0, step_size_up=3), w)


def example_scheduler_e():
    w = nn.Parameter(torch.zeros(1))
    opt = torch.optim.SGD([w], lr=0.5)
    s = torch.optim.lr_scheduler.StepLR(opt, 1, 0.5)
    opt.step()
    s.step()
    return s.get_last_lr()


def example_second_derivative_a():
    x = seq(3).requires_grad_()
    g = torch.autograd.grad(F.gelu(x).sum(), x, create_graph=True)[0]
    return torch.autograd.grad(g.sum(), x)


def example_second_derivative_c():
    m = fill(nn.Sequential(nn.Conv2d(1, 2, 2), nn.LeakyReLU(0.2), nn.Flatten(), nn.Linear(8, 1)))
    x = seq(2, 1, 3, 3).requires_grad_()
    g = torch.autograd.grad(m(x).sum(), x, create_graph=True)[0]
    (g**2).sum().backward()
    return m[0].weight.grad


def example_seeding_a():
    ds = TensorDataset(torch.arange(20))

    def order():
        torch.manual_seed(1)
        return next(iter(DataLoader(ds, batch_size=20, shuffle=True)))[0].tolist()

    return order() == order()


def example_seeding_c():
    g = torch.Generator()
    g.manual_seed(1)
    a = torch.randperm(20, generator=g)
    g.manual_seed(1)
    return torch.equal(a, torch.randperm(20, generator=g))


def example_size_a():
    return {seq(2, 3).shape: 1}[2, 3]


def example_size_c():
    x = seq(3, 4)
    return x[seq(1, 2).shape]


def example_small_sum_a():
    return torch.sum((seq(30, 30) > -2).byte(), dim=(0, 1))


def example_state_dict_a():
    m = fill(nn.Linear(2, 1, bias=False))
    anchor = {k: v.clone() for k, v in m.state_dict().items()}
    ((m.weight * 2 - anchor["weight"]) ** 2).sum().backward()
    return m.weight.grad


def example_state_dict_c():
    m = nn.Linear(2, 1, bias=False)
    m.load_state_dict({"weight": seq(1, 2).double()})
    return m.weight


def example_state_dict_e():
    buf = io.BytesIO()
    torch.save({"t": seq(2)}, buf)
    buf.seek(0)
    return torch.load(buf)


def example_strided_index_a():
    boxes = seq(4, 6)[:, :4]
    return boxes[:, [2, 3, 0, 1]]


def example_strided_index_c():
    _, b = seq(3, 6).chunk(2, dim=1)
    return b[:, [2, 0]]


def example_strided_index_e():
    return seq(3, 2, 2).permute(1, 2, 0)[:, :, [2, 1, 0]]


def example_strided_index_g():
    x = seq(3, 4).t()
    i = torch.tensor([2, 0])
    return (x[i, i], x[1:, i], x[i, 1:])


def example_strided_write_a():
    x = seq(3, 3)
    x.t()[:, torch.tensor([2, 0])] = 7
    return x


def example_strided_write_c():
    x = seq(4, 4)
    x[1:, :2][torch.tensor([2, 0])] = 7
    return x


def example_train_override_a():

    class Frozen(nn.Module):
        def __init__(self):
            super().__init__()
            self.drop = nn.Dropout(0.5)

        def train(self, mode=True):
            super().train(mode)
            self.drop.eval()
            return self

    m = nn.Sequential(Frozen())
    m.train()
    return m[0].drop.training


def example_transformer_layout_a():
    m = fill(nn.TransformerEncoderLayer(4, 2, 8, dropout=0.0))
    x = seq(3, 2, 4)
    y = x.clone()
    y[:, 1] = 0
    return torch.allclose(m(x)[:, 0], m(y)[:, 0], atol=1e-05)


def example_transformer_mask():
    m = fill(nn.TransformerEncoderLayer(4, 2, 8, dropout=0.0))
    return m(seq(3, 3, 4), src_key_padding_mask=torch.zeros(3, 3, dtype=torch.bool))
