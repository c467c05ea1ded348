# The functions of torch.nn.functional. PyTorch's op_db has further samples of most.
version: 1
rules:
  - id: py.activations
    python:
      [torch.nn.functional.celu, torch.nn.functional.celu_, torch.nn.functional.elu,
       torch.nn.functional.elu_, torch.nn.functional.gelu, torch.nn.functional.glu,
       torch.nn.functional.gumbel_softmax, torch.nn.functional.hardshrink,
       torch.nn.functional.hardsigmoid, torch.nn.functional.hardswish, torch.nn.functional.hardtanh,
       torch.nn.functional.hardtanh_, torch.nn.functional.leaky_relu,
       torch.nn.functional.leaky_relu_, torch.nn.functional.log_softmax,
       torch.nn.functional.logsigmoid, torch.nn.functional.mish, torch.nn.functional.prelu,
       torch.nn.functional.relu, torch.nn.functional.relu_, torch.nn.functional.relu6,
       torch.nn.functional.rrelu, torch.nn.functional.rrelu_, torch.nn.functional.selu,
       torch.nn.functional.selu_, torch.nn.functional.sigmoid, torch.nn.functional.silu,
       torch.nn.functional.softmax, torch.nn.functional.softmin, torch.nn.functional.softplus,
       torch.nn.functional.softshrink, torch.nn.functional.softsign, torch.nn.functional.tanh,
       torch.nn.functional.tanhshrink, torch.nn.functional.threshold,
       torch.nn.functional.threshold_, torch.celu, torch.celu_, torch.selu, torch.selu_,
       torch.prelu, torch.rrelu, torch.rrelu_, torch.threshold, torch.threshold_, torch.hardshrink]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        import torch.nn.functional as F
        [
            F.hardsigmoid(a * 4, inplace=True), F.hardswish(a * 4, inplace=True),
            F.mish(a * 4, inplace=True), F.relu(a * 4, inplace=True), F.relu6(a * 4, inplace=True),
            F.selu(a * 4, inplace=True), F.silu(a * 4, inplace=True), F.relu(a + b, True),
            F.elu(a * b, alpha=0.5, inplace=True), F.celu(a * b, 2, inplace=True),
            F.hardtanh(a * b, 0, 1, True), F.leaky_relu(y, 0.5, True), F.threshold(x, 0.5, 7, True),
            F.rrelu(a * b, 0.1, 0.3, False, True), F.relu(xh), F.relu(xl), F.relu(xt, True),
        ]
      - |
        import torch.nn.functional as F
        [
            F.relu_(x), F.celu_(y, 2), F.elu_(a * 1, 0.5), F.selu_(a * 1), F.hardtanh_(a * 1, 0, 1),
            F.leaky_relu_(a * 1, 0.2), F.rrelu_(a * 1, 0.1, 0.3, False), F.threshold_(a * 1, 0, 2),
            torch.celu(a, 2), torch.celu_(a * 1, 2), torch.selu(a), torch.selu_(a * 1),
            torch.rrelu(a, 0.1, 0.3, False), torch.rrelu_(a * 1, 0.1, 0.3, False),
            torch.threshold(a, 0, 2), torch.threshold_(a * 1, 0, 2), torch.prelu(a, b[0]),
            torch.hardshrink(a, 1),
        ]
      - "torch.nn.functional.relu(nans), torch.nn.functional.relu(nans.clone(), inplace=True)"
      - |
        import torch.nn.functional as F
        kinks = a - a.detach() + torch.tensor([-3.0, 0.0, 3.0, 6.0])
        [
            F.leaky_relu(kinks), F.relu(kinks), F.relu6(kinks), F.hardtanh(kinks, 0, 3),
            F.hardswish(kinks), F.hardsigmoid(kinks), F.elu(kinks, 2), F.selu(kinks),
            F.celu(kinks, 2), F.prelu(kinks, v), F.softshrink(kinks, 3), F.hardshrink(kinks, 3),
            F.logsigmoid(kinks), F.threshold(kinks, 3, 1), F.softplus(kinks, 2, 7),
        ]
      - |
        import torch.nn.functional as F
        [F.selu(ad), F.celu(ad, 0.5), F.elu(ad, 0.3), F.hardtanh(ad, 0.3), F.hardsigmoid(xd)]
      - |
        import torch.nn.functional as F
        [
            F.softmax(a, 1, 3, torch.float64), F.log_softmax(a, 0, 3, torch.float64),
            F.softmin(a, 1, 3), F.softmax(a), F.log_softmax(a[None]), F.sigmoid(a), F.tanh(xl),
        ]
      - |
        import torch.nn.functional as F
        hard = F.gumbel_softmax(x * 1e4, tau=2, hard=True, eps=1e-10, dim=0)
        slopes = F.rrelu(-torch.ones(4000), 0.25, 0.75, training=True)
        hard, F.gumbel_softmax(x).sum(1), abs(float(slopes.mean()) + 0.5) < 0.02
      - |
        import torch.nn.functional as F
        F.relu(a, inplace=True)  # Raises.

  - id: py.dropout
    python:
      [torch.nn.functional.dropout, torch.nn.functional.dropout1d, torch.nn.functional.dropout2d,
       torch.nn.functional.dropout3d, torch.nn.functional.alpha_dropout,
       torch.nn.functional.feature_alpha_dropout]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        import torch.nn.functional as F
        ones = torch.ones(50, 200, 2)
        def seen(dropped):
            values = sorted({round(each, 4) for each in dropped.flatten().tolist()})
            share = (dropped > 0).float().mean().item()
            return values, abs(share - 0.75) < 0.03, torch.equal(dropped[..., 0], dropped[..., 1])
        [
            seen(F.dropout(ones.clone(), 0.25, True, True)),
            seen(F.dropout1d(ones.clone(), 0.25, True, True)),
            seen(F.dropout2d(ones[:, :, None].clone(), 0.25, True, True)),
            seen(F.dropout3d(ones.view(-1, 1, 1, 2).clone(), 0.25, True, True)),
            seen(F.alpha_dropout(ones.clone(), 0.25, True, True)),
            seen(F.feature_alpha_dropout(ones.clone(), 0.25, True, True)),
        ]
      - |
        import torch.nn.functional as F
        F.dropout(a, 0.5, False), F.dropout(a, 1), F.alpha_dropout(a), F.dropout(x, 0) is x

  - id: py.linear
    python:
      [torch.nn.functional.linear, torch.nn.functional.bilinear, torch.bilinear]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        import torch.nn.functional as F
        weight = b.view(3, 2, 2)
        F.linear(a, b, v[:3]), F.linear(xt, v), torch.bilinear(a[:, :2], x[:, 2:], weight, v[:3])

  - id: py.convolutions
    python:
      [torch.nn.functional.conv1d, torch.nn.functional.conv2d, torch.nn.functional.conv3d,
       torch.nn.functional.conv_transpose1d, torch.nn.functional.conv_transpose2d,
       torch.nn.functional.conv_transpose3d, torch.conv1d, torch.conv2d, torch.conv3d,
       torch.conv_transpose1d, torch.conv_transpose2d, torch.conv_transpose3d]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        import torch.nn.functional as F
        [
            F.conv1d(a[None], b.view(2, 3, 2), padding="same", dilation=3),
            F.conv2d(a.view(3, 2, 2), b.view(3, 1, 2, 2), v[:3], padding="same", groups=3),
            torch.conv1d(a, b.view(3, 1, 4), v[:3], 2, 2, 1, 3),
            torch.conv2d(a[None, None], b.view(2, 1, 2, 3), v[:2], 1, "same", (2, 1), 1),
            torch.conv3d(a[None, None, None], b.view(3, 1, 1, 2, 2), v[:3], 2, 1, 1, 1),
            torch.conv_transpose1d(a, b.view(3, 1, 4), v[:3], 2, 1, 1, 3, 2),
            torch.conv_transpose2d(a[None], b.view(1, 3, 2, 2), v[:3], 2, 1, 1, 1, 2),
            torch.conv_transpose3d(a[None, None], b.view(1, 3, 1, 2, 2), v[:3], 2, 0, 1, 1, 2),
        ]

  - id: py.max_pool
    python:
      [torch.nn.functional.max_pool1d, torch.nn.functional.max_pool2d,
       torch.nn.functional.max_pool3d, torch.nn.functional.max_pool1d_with_indices,
       torch.nn.functional.max_pool2d_with_indices, torch.nn.functional.max_pool3d_with_indices,
       torch.nn.functional.max_unpool1d, torch.nn.functional.max_unpool2d,
       torch.nn.functional.max_unpool3d, torch.nn.functional.adaptive_max_pool1d,
       torch.nn.functional.adaptive_max_pool2d, torch.nn.functional.adaptive_max_pool3d,
       torch.nn.functional.adaptive_max_pool1d_with_indices,
       torch.nn.functional.adaptive_max_pool2d_with_indices,
       torch.nn.functional.adaptive_max_pool3d_with_indices,
       torch.nn.functional.fractional_max_pool2d, torch.nn.functional.fractional_max_pool3d,
       torch.nn.functional.fractional_max_pool2d_with_indices,
       torch.nn.functional.fractional_max_pool3d_with_indices, torch.max_pool1d, torch.max_pool2d,
       torch.max_pool3d, torch.max_pool1d_with_indices]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        import torch.nn.functional as F
        image, volume, draws = a[None], a.view(1, 3, 2, 2), pos[:1, :3][None] / 2
        [
            torch.max_pool1d(a, 2, 1, 1, 2, True), torch.max_pool2d(image, 2, 1, 1, 2, True),
            torch.max_pool3d(volume, 2, 2, 1, 1, True),
            torch.max_pool1d_with_indices(ties, 2, 1, 1, 1, True),
            F.max_pool1d_with_indices(a, 3, 2, 1, 1, True, True),
            F.max_pool2d_with_indices(ties[None], 2, 1, 1, 1, False, True),
            F.max_pool3d_with_indices(volume, 2, 2, 0, 1, True, True),
            F.adaptive_max_pool1d_with_indices(a, 3, True),
            F.adaptive_max_pool2d_with_indices(ties[None], (None, 3), True),
            F.adaptive_max_pool3d_with_indices(volume, 2, True),
            F.fractional_max_pool2d_with_indices(image, 2, None, (0.7, 0.5), True, draws[..., :2]),
            F.fractional_max_pool2d_with_indices(image, 2, 1),
            F.fractional_max_pool2d(image, 2, None, (0.7, 0.5), True, draws[..., :2]),
            F.fractional_max_pool3d(volume, 1, None, 0.7, True, draws),
            F.fractional_max_pool3d_with_indices(volume, 1, 1, None, True, draws),
        ]
      - |
        import torch.nn.functional as F
        hidden = torch.where(mask, a, -float("inf"))
        F.max_pool1d(hidden, 1), F.max_pool1d(hidden.detach(), 1), F.max_pool1d(hidden, 2, 1, 0, 2)

  - id: py.average_pool
    python:
      [torch.nn.functional.avg_pool1d, torch.nn.functional.avg_pool2d,
       torch.nn.functional.avg_pool3d, torch.nn.functional.adaptive_avg_pool1d,
       torch.nn.functional.adaptive_avg_pool2d, torch.nn.functional.adaptive_avg_pool3d,
       torch.nn.functional.lp_pool1d, torch.nn.functional.lp_pool2d, torch.nn.functional.lp_pool3d,
       torch.avg_pool1d, torch.adaptive_avg_pool1d]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        import torch.nn.functional as F
        [
            F.lp_pool1d(a, 2, 3, 2, True), F.lp_pool2d(a[None], 4, (2, 3), 1, True),
            F.lp_pool3d(pos.view(1, 3, 2, 2), 1.5, 2, 2, True), F.lp_pool1d(a * 0, 2, 2),
            torch.avg_pool1d(a, 3, 2, 1, True, False), torch.adaptive_avg_pool1d(a, 3),
            F.avg_pool2d(a[None], 3, 2, 1, True, True),
            F.avg_pool2d(a[None], 2, divisor_override=3),
        ]

  - id: py.batch_norm
    python:
      [torch.nn.functional.batch_norm, torch.nn.functional.instance_norm,
       torch.nn.functional.group_norm, torch.nn.functional.layer_norm, torch.nn.functional.rms_norm,
       torch.nn.functional.local_response_norm, torch.rms_norm]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        from torch.nn.functional import batch_norm
        trained = batch_norm(a, x[0], pos[0], b[0], b[1], True, 0.25, eps=0.01)
        trained, batch_norm(ad.view(3, 2, 2), None, None, training=True)
      - |
        import torch.nn.functional as F
        F.batch_norm(a.view(1, 3, 2, 2), x[:, 0], pos[:, 0], b[:, 0], b[:, 1])
      - |
        import torch.nn.functional as F
        [
            F.batch_norm(a, None, None, b[0], v, True), F.group_norm(a[None], 3, b[:, 0] * 0),
            F.instance_norm(a[None], x[:, 0], pos[:, 0], b[:, 0], b[:, 1], True, 0.5, 0.1),
            F.layer_norm(a, [4], b[0], None, 0.1), F.layer_norm(a, (3, 4), None, b),
            torch.rms_norm(a, [4], b[0], 0.1), F.rms_norm(xh, [4]),
        ]

  - id: py.embedding
    python:
      [torch.nn.functional.embedding, torch.nn.functional.embedding_bag,
       torch.nn.functional.one_hot]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        import torch.nn.functional as F
        [
            F.embedding(picks, a, padding_idx=1), F.embedding(idx, b, scale_grad_by_freq=True),
            F.embedding(idx, x, max_norm=1, norm_type=1), F.embedding(idx, y, sparse=True),
            F.one_hot(idx), F.one_hot(picks, num_classes=5),
            F.embedding_bag(picks, a, mode="max", padding_idx=0),
            F.embedding_bag(picks, y, None, 1, 3, True, sparse=True),
        ]
      - |
        import torch.nn.functional as F
        F.embedding(idx - 1, x)  # Raises.

  - id: py.rearranging.layers
    python:
      [torch.nn.functional.pad, torch.nn.functional.fold, torch.nn.functional.unfold,
       torch.nn.functional.pixel_shuffle, torch.nn.functional.pixel_unshuffle,
       torch.nn.functional.channel_shuffle, torch.pixel_shuffle, torch.pixel_unshuffle,
       torch.channel_shuffle]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        import torch.nn.functional as F
        [
            F.fold(a.view(1, 4, 3), (2, 4), 2, 1, 0, 1), F.fold(a.view(2, 6), 3, (1, 2), 2, 1, 2),
            torch.pixel_shuffle(a.view(4, 3, 1), 2), torch.pixel_unshuffle(a.view(3, 2, 2), 2),
            torch.channel_shuffle(a.view(1, 6, 2), 2), F.pad(mask, (1, -1), value=True),
            F.pad(a, (2, -1), "reflect"), F.pad(xl, (-1, 2), "circular"),
            F.pad(xd, [1, 0], value=0.1),
        ]

  - id: py.resizing
    python:
      [torch.nn.functional.interpolate, torch.nn.functional.upsample,
       torch.nn.functional.upsample_nearest, torch.nn.functional.upsample_bilinear,
       torch.nn.functional.grid_sample, torch.nn.functional.affine_grid]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        import torch.nn.functional as F
        image = a[None, None]
        [
            F.upsample(image, size=5, mode="bilinear", align_corners=True),
            F.upsample(image, scale_factor=2), F.interpolate(image, (1, 1), mode="bilinear"),
            F.interpolate(image, scale_factor=2, mode="bilinear"),
            F.interpolate(image, scale_factor=1.2), F.interpolate(image, None, 1.2, "bilinear"),
            F.interpolate(image, (2, 3), mode="bicubic", antialias=True),
            F.interpolate(image, scale_factor=0.7, mode="bilinear", antialias=True),
        ]
      - |
        import torch.nn.functional as F
        grid = F.affine_grid(b.view(2, 2, 3), (2, 1, 2, 3), align_corners=False)
        space = F.affine_grid(b[None], torch.Size([1, 1, 2, 1, 3]), True)
        grid, space, F.grid_sample(a.view(2, 1, 2, 3), grid, padding_mode="reflection")

  - id: py.distances
    python:
      [torch.nn.functional.normalize, torch.nn.functional.cosine_similarity,
       torch.nn.functional.pairwise_distance, torch.nn.functional.pdist, torch.cosine_similarity,
       torch.pairwise_distance, torch.pdist]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        import torch.nn.functional as F
        [
            torch.cosine_similarity(a, b[:1], 0, 1e-3), torch.pairwise_distance(a, b, 3, 0.1, True),
            torch.pdist(a, 1.5), F.normalize(x, 1, (0, 1), 0.1, out=y), F.normalize(a * 0, eps=1),
        ]

  - id: py.lost_gradients
    python:
      [torch.nn.functional.binary_cross_entropy,
       torch.nn.functional.binary_cross_entropy_with_logits, torch.nn.functional.kl_div]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        import torch.nn.functional as F
        F.binary_cross_entropy(a.sigmoid(), b.sigmoid()), F.kl_div(a, b.exp(), reduction="sum")
      - |
        import torch.nn.functional as F
        F.binary_cross_entropy_with_logits(a - a.detach(), b, v, pos_weight=pos[0])
      - |
        import torch.nn.functional as F
        flags = [(False, None), (None, False), (True, True)]
        [
            (
                F.binary_cross_entropy(a.sigmoid(), pos / 2, size_average=s, reduce=r),
                F.binary_cross_entropy_with_logits(a, pos / 2, size_average=s, reduce=r),
                F.kl_div(a, pos * mask.float(), size_average=s, reduce=r),
            )
            for s, r in flags
        ]

  - id: py.losses
    python:
      [torch.nn.functional.cosine_embedding_loss, torch.nn.functional.cross_entropy,
       torch.nn.functional.ctc_loss, torch.nn.functional.gaussian_nll_loss,
       torch.nn.functional.hinge_embedding_loss, torch.nn.functional.huber_loss,
       torch.nn.functional.l1_loss, torch.nn.functional.margin_ranking_loss,
       torch.nn.functional.mse_loss, torch.nn.functional.multi_margin_loss,
       torch.nn.functional.multilabel_margin_loss, torch.nn.functional.multilabel_soft_margin_loss,
       torch.nn.functional.nll_loss, torch.nn.functional.poisson_nll_loss,
       torch.nn.functional.smooth_l1_loss, torch.nn.functional.soft_margin_loss,
       torch.nn.functional.triplet_margin_loss,
       torch.nn.functional.triplet_margin_with_distance_loss]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        import torch.nn.functional as F
        torch.set_default_device(None)  # With one set, PyTorch loses the weight of l1_loss.
        signs = x.sign()
        flags = [(False, None), (None, False), (True, True)]
        [
            (
                F.cosine_embedding_loss(a, b, signs[:, 0], size_average=s, reduce=r),
                F.cross_entropy(a, idx, size_average=s, reduce=r),
                F.nll_loss(a, idx, size_average=s, reduce=r),
                F.hinge_embedding_loss(a, signs, size_average=s, reduce=r),
                F.l1_loss(a, b, weight=pos, size_average=s, reduce=r),
                F.mse_loss(a, b, weight=pos, size_average=s, reduce=r),
                F.margin_ranking_loss(a, b, signs, size_average=s, reduce=r),
                F.multi_margin_loss(a, idx, size_average=s, reduce=r),
                F.multilabel_margin_loss(a, picks - 1, size_average=s, reduce=r),
                F.multilabel_soft_margin_loss(a, pos / 2, v, size_average=s, reduce=r),
                F.poisson_nll_loss(a, pos, size_average=s, reduce=r),
                F.smooth_l1_loss(a, b, size_average=s, reduce=r),
                F.soft_margin_loss(a, signs, size_average=s, reduce=r),
                F.triplet_margin_loss(a, b, x, size_average=s, reduce=r),
            )
            for s, r in flags
        ]
      - |
        import torch.nn.functional as F
        ignored = torch.tensor([1, -100, 3])
        [
            F.cross_entropy(a, ignored, pos[0], label_smoothing=0.1), F.cross_entropy(a[0], l0),
            F.cross_entropy(a * 100, idx, reduction="sum") / 100, F.cross_entropy(a, b.softmax(1)),
            F.cross_entropy(a.view(1, 3, 4), picks[:1], ignore_index=1, reduction="none"),
            F.cross_entropy(x.repeat(300, 1), ignored.repeat(300)),
            F.huber_loss(a, b, "sum", 0.5, pos), F.l1_loss(a, b, reduction="sum"),
            F.multilabel_soft_margin_loss(a, pos, reduction="none"),
            F.triplet_margin_loss(a, b, x, 2.0, 3, 0.1, True),
            F.triplet_margin_with_distance_loss(
                a, b, x, distance_function=F.cosine_similarity, margin=2, swap=True, reduction="sum"
            ),
        ]
      - |
        import torch.nn.functional as F
        logs, labels = F.log_softmax(ad.view(4, 1, 3), 2), torch.tensor([[1, 1, 1]])
        [
            F.ctc_loss(logs, labels, [4], [2], 2, "none"), F.ctc_loss(logs, labels, [3], [0]),
            F.ctc_loss(logs, labels, [4], [3], zero_infinity=True),
            F.ctc_loss(ad, idx[:1], torch.tensor(3), torch.tensor(1), reduction="sum"),
        ]
      - |
        import torch.nn.functional as F
        F.cross_entropy(a, idx - 1)  # Raises.

  - id: py.attention
    python:
      [torch.nn.functional.scaled_dot_product_attention,
       torch.nn.functional.multi_head_attention_forward]
    to: opferry_runtime.nn.functional.$name
    examples:
      - |
        import torch.nn.functional as F
        blind = mask[:, :3].clone()
        blind[0] = False
        queries, keys = a.view(1, 2, 3, 2), b.view(1, 1, 6, 2)
        [
            F.scaled_dot_product_attention(a, b, x, blind, 0.0, scale=0.5),
            F.scaled_dot_product_attention(queries, keys, keys, is_causal=True, enable_gqa=True),
        ]
      - |
        import torch.nn.functional as F
        weight, causal = torch.cat([b, x, y, a]), torch.ones(3, 3).triu(1).bool()
        given = a, a, a, 4, 2, weight, None, None, None, False, 0.0, weight[1:5], v
        [
            F.multi_head_attention_forward(*given, attn_mask=causal, is_causal=True),
            F.multi_head_attention_forward(
                a, a, a, 4, 2, weight, None, None, None, False, 0.0, weight[1:5], v,
                static_k=b.view(2, 3, 2), static_v=y.view(2, 3, 2), average_attn_weights=False,
            ),
            F.multi_head_attention_forward(
                a, b, x, 4, 2, weight, None, None, None, True, 0.0, weight[1:5], v,
                need_weights=False, attn_mask=causal, is_causal=True, key_padding_mask=idx == 0,
            ),
        ]

  - id: py.layers.aten_forms
    python:
      [torch.batch_norm, torch.native_batch_norm, torch._native_batch_norm_legit,
       torch.instance_norm, torch.group_norm, torch.layer_norm, torch.native_layer_norm,
       torch.constant_pad_nd, torch.convolution, torch.grid_sampler, torch.grid_sampler_2d,
       torch.grid_sampler_3d, torch.dropout, torch.embedding, torch.adaptive_max_pool1d]
    to: opferry_runtime.nn.aten_forms.$name
    examples:
      - |
        [
            torch.batch_norm(a, b[0], b[1], x[0], pos[0], True, 0.5, 0.1, False),
            torch.instance_norm(a[None], b[:, 0], v[:3], None, None, True, 0.5, 0.1, False),
            torch.group_norm(a, 2, b[0], v, 0.1, False),
            torch.layer_norm(a, [4], b[0], v, 0.1, False),
            torch.convolution(a[None], b.view(3, 1, 4), v[:1], [2], [1], [1], True, [1], 1),
            torch.grid_sampler(a[None, None], b.view(1, 2, 3, 2), 0, 1, True),
            torch.dropout(a, 0.5, False), torch.embedding(a, picks, 1, True, False),
            torch.adaptive_max_pool1d(a, 3),
        ]
      - |
        means = torch.zeros(4)
        torch.native_batch_norm(a[:1], b[0], b[1], means, torch.ones(4), True, 0.5, 0.1), means

  - id: py.aten.batch_norm_with_update
    python:
      [torch.ops.aten._batch_norm_with_update, torch.ops.aten._batch_norm_with_update.default]
    to: opferry_runtime.nn.aten_forms._batch_norm_with_update
    examples:
      - |
        [
            torch.ops.aten._batch_norm_with_update(a, b[0], b[1], v, pos[0], 0.5, 0.1),
            torch.ops.aten._batch_norm_with_update.default(a, b[0], b[1], v, pos[0], 0.5, 0.1),
        ]

  - id: py.aten.max_pool2d_with_indices_backward
    python:
      [torch.ops.aten.max_pool2d_with_indices_backward,
       torch.ops.aten.max_pool2d_with_indices_backward.default]
    to: opferry_runtime.nn.aten_forms.max_pool2d_with_indices_backward
    examples:
      - |
        [
            torch.ops.aten.max_pool2d_with_indices_backward(
                a[None], x[None], (1, 1), (1, 1), (0, 0), (1, 1), False, picks[None]
            ),
            torch.ops.aten.max_pool2d_with_indices_backward.default(
                a[None], x[None], (1, 1), (1, 1), (0, 0), (1, 1), False, picks[None]
            ),
        ]

  - id: py.aten.native_dropout_backward
    python:
      [torch.ops.aten.native_dropout_backward, torch.ops.aten.native_dropout_backward.default]
    to: opferry_runtime.nn.aten_forms.native_dropout_backward
    examples:
      - |
        [
            torch.ops.aten.native_dropout_backward(a, mask, 2.0),
            torch.ops.aten.native_dropout_backward.default(a, mask, 2.0),
        ]

  - id: py.aten.upsample_bilinear2d_aa
    python:
      [torch.ops.aten._upsample_bilinear2d_aa, torch.ops.aten._upsample_bilinear2d_aa.default]
    to: opferry_runtime.nn.aten_forms._upsample_bilinear2d_aa
    examples:
      - |
        [
            torch.ops.aten._upsample_bilinear2d_aa(a[None, None], (2, 3), False, 0.7, 0.8),
            torch.ops.aten._upsample_bilinear2d_aa.default(a[None, None], (2, 3), False, 0.7, 0.8),
        ]

  - id: py.aten.safe_softmax
    python:
      [torch.ops.aten._safe_softmax, torch.ops.aten._safe_softmax.default]
    to: opferry_runtime.nn.aten_forms._safe_softmax
    examples:
      - |
        [
            torch.ops.aten._safe_softmax(a, 1, torch.float64),
            torch.ops.aten._safe_softmax.default(a, 1, torch.float64),
        ]
