# Layers. The suite `modules` of scripts/conformance has further samples of most.
version: 1
rules:
  - id: py.layers.linear
    python:
      [torch.nn.Identity, torch.nn.Linear, torch.nn.Bilinear, torch.nn.LazyLinear, torch.nn.Flatten,
       torch.nn.Unflatten]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch import nn
        def filled(layer):
            nn.utils.vector_to_parameters(torch.arange(500.0).sin() / 2, layer.parameters())
            return layer
        layers = [
            nn.Identity(1, unused=2), nn.Flatten(0, 1), nn.Unflatten(1, (2, -1)),
            filled(nn.Linear(4, 2, False, "cpu", torch.float32)),
        ]
        lazy = nn.LazyLinear(2, True, "cpu", torch.float32)
        lazy(x)
        pairs = filled(nn.Bilinear(4, 4, 2, False, "cpu", torch.float32))
        [(repr(each), each(a)) for each in layers], filled(lazy)(a), repr(lazy), pairs(a, b)

  - id: py.layers.convolutions
    python:
      [torch.nn.Conv1d, torch.nn.Conv2d, torch.nn.Conv3d, torch.nn.ConvTranspose1d,
       torch.nn.ConvTranspose2d, torch.nn.ConvTranspose3d, torch.nn.LazyConv1d, torch.nn.LazyConv2d,
       torch.nn.LazyConv3d, torch.nn.LazyConvTranspose1d, torch.nn.LazyConvTranspose2d,
       torch.nn.LazyConvTranspose3d]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch import nn
        def filled(layer):
            nn.utils.vector_to_parameters(torch.arange(500.0).sin() / 2, layer.parameters())
            return layer
        same = filled(nn.Conv1d(3, 2, 2, padding="same", dilation=3, padding_mode="reflect"))
        wider = filled(nn.ConvTranspose2d(1, 2, 2, 3, output_padding=1))
        same(a), repr(same), wider(a[None], output_size=(10, 11)), repr(wider)

  - id: py.layers.pooling
    python:
      [torch.nn.MaxPool1d, torch.nn.MaxPool2d, torch.nn.MaxPool3d, torch.nn.MaxUnpool1d,
       torch.nn.MaxUnpool2d, torch.nn.MaxUnpool3d, torch.nn.AvgPool1d, torch.nn.AvgPool2d,
       torch.nn.AvgPool3d, torch.nn.LPPool1d, torch.nn.LPPool2d, torch.nn.LPPool3d,
       torch.nn.AdaptiveMaxPool1d, torch.nn.AdaptiveMaxPool2d, torch.nn.AdaptiveMaxPool3d,
       torch.nn.AdaptiveAvgPool1d, torch.nn.AdaptiveAvgPool2d, torch.nn.AdaptiveAvgPool3d,
       torch.nn.FractionalMaxPool2d, torch.nn.FractionalMaxPool3d]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch import nn
        pairs = [
            (nn.MaxPool1d(2, return_indices=True), nn.MaxUnpool1d(2, 2, 0), a),
            (nn.MaxPool2d(2, 1, 1, return_indices=True), nn.MaxUnpool2d(2, 1, 1), a[None]),
            (nn.MaxPool3d(2, 2, 0, 1, True), nn.MaxUnpool3d(2, 2, 0), a.view(1, 2, 2, 3)),
        ]
        [(repr(undo), undo(*pool(given), given.shape[1:])) for pool, undo, given in pairs]

  - id: py.batch_norm.layers
    python:
      [torch.nn.BatchNorm1d, torch.nn.BatchNorm2d, torch.nn.BatchNorm3d, torch.nn.InstanceNorm1d,
       torch.nn.InstanceNorm2d, torch.nn.InstanceNorm3d, torch.nn.SyncBatchNorm, torch.nn.GroupNorm,
       torch.nn.LayerNorm, torch.nn.RMSNorm, torch.nn.LocalResponseNorm]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch import nn
        layers = [
            nn.BatchNorm1d(4, momentum=None), nn.BatchNorm1d(4, track_running_stats=False),
            nn.SyncBatchNorm(4, 0.1, 0.5, True, True, None, "cpu", torch.float32),
            nn.SyncBatchNorm.convert_sync_batchnorm(nn.Sequential(nn.BatchNorm1d(4))),
        ]
        results = [(each(a), each(b), each.eval()(a), repr(each)) for each in layers]
        results, [list(each.state_dict().items()) for each in layers]

  - id: py.layers.activations
    python:
      [torch.nn.CELU, torch.nn.ELU, torch.nn.GELU, torch.nn.GLU, torch.nn.Hardshrink,
       torch.nn.Hardsigmoid, torch.nn.Hardswish, torch.nn.Hardtanh, torch.nn.LeakyReLU,
       torch.nn.LogSigmoid, torch.nn.LogSoftmax, torch.nn.Mish, torch.nn.PReLU, torch.nn.ReLU,
       torch.nn.ReLU6, torch.nn.RReLU, torch.nn.SELU, torch.nn.SiLU, torch.nn.Sigmoid,
       torch.nn.Softmax, torch.nn.Softmax2d, torch.nn.Softmin, torch.nn.Softplus,
       torch.nn.Softshrink, torch.nn.Softsign, torch.nn.Tanh, torch.nn.Tanhshrink,
       torch.nn.Threshold]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch import nn
        layers = [
            nn.ReLU(inplace=True), nn.LeakyReLU(0.25, inplace=True), nn.Hardsigmoid(True),
            nn.RReLU(0.25, 0.5, True).eval(), nn.ReLU6(True), nn.SiLU(True), nn.GELU("tanh"),
            nn.Hardtanh(0, 1, True), nn.Threshold(0, 2, True), nn.ELU(2, True), nn.Mish(True),
        ]
        given = [a * b for _ in layers]
        [(repr(layer), layer(each), each) for layer, each in zip(layers, given)]

  - id: py.layers.dropout
    python:
      [torch.nn.Dropout, torch.nn.Dropout1d, torch.nn.Dropout2d, torch.nn.Dropout3d,
       torch.nn.AlphaDropout, torch.nn.FeatureAlphaDropout]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch import nn
        layers = [
            nn.Dropout(1.0, True), nn.Dropout1d(1.0, True), nn.Dropout2d(1.0, True),
            nn.Dropout3d(1.0, True), nn.AlphaDropout(1.0, True), nn.FeatureAlphaDropout(1.0, True),
        ]
        [(repr(each), each(a[None] * 1), each.eval()(b[None] * 1)) for each in layers]

  - id: py.layers.padding
    python:
      [torch.nn.ConstantPad1d, torch.nn.ConstantPad2d, torch.nn.ConstantPad3d, torch.nn.ZeroPad1d,
       torch.nn.ZeroPad2d, torch.nn.ZeroPad3d, torch.nn.ReflectionPad1d, torch.nn.ReflectionPad2d,
       torch.nn.ReflectionPad3d, torch.nn.ReplicationPad1d, torch.nn.ReplicationPad2d,
       torch.nn.ReplicationPad3d, torch.nn.CircularPad1d, torch.nn.CircularPad2d,
       torch.nn.CircularPad3d]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch import nn
        nn.ZeroPad2d((1, -1, 0, 2))(a), isinstance(nn.ZeroPad2d(1), nn.ConstantPad2d)

  - id: py.layers.resizing
    python:
      [torch.nn.Upsample, torch.nn.UpsamplingNearest2d, torch.nn.UpsamplingBilinear2d,
       torch.nn.PixelShuffle, torch.nn.PixelUnshuffle, torch.nn.ChannelShuffle, torch.nn.Fold,
       torch.nn.Unfold]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch import nn
        layers = [
            nn.Upsample(5), nn.Upsample(None, 1.5, "bicubic", True, True), nn.PixelShuffle(2),
            nn.UpsamplingNearest2d(3), nn.UpsamplingNearest2d(scale_factor=(1, 2)),
            nn.UpsamplingBilinear2d(3), nn.UpsamplingBilinear2d(scale_factor=2),
            nn.PixelUnshuffle(1), nn.ChannelShuffle(2),
            nn.Sequential(nn.Unfold(2, 1, 1, 2), nn.Fold((1, 3), 2, 1, 1, 2)),
        ]
        [(repr(each), each(a.view(1, 4, 1, 3))) for each in layers]

  - id: py.layers.embeddings
    python:
      [torch.nn.Embedding, torch.nn.EmbeddingBag]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch import nn
        layers = [
            nn.Embedding(3, 4, 1, 2.0, 1.0, True, False, x.clone(), True, "cpu", torch.float32),
            nn.Embedding.from_pretrained(y.clone(), False, -1),
            nn.EmbeddingBag(3, 4, 2.0, 1.0, True, "sum", False, x, False, 1, "cpu", torch.float32),
            nn.EmbeddingBag.from_pretrained(pos, mode="max"),
        ]
        fresh = nn.Embedding(3, 2, padding_idx=-1).weight[2]
        [(repr(each), each(picks), each.weight.requires_grad) for each in layers], fresh

  - id: py.layers.recurrent
    python:
      [torch.nn.RNN, torch.nn.LSTM, torch.nn.GRU, torch.nn.RNNBase, torch.nn.RNNCell,
       torch.nn.LSTMCell, torch.nn.GRUCell, torch.nn.RNNCellBase]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch import nn
        def filled(layer):
            nn.utils.vector_to_parameters(torch.arange(500.0).sin() / 2, layer.parameters())
            return layer
        layers = [
            nn.LSTM(2, 3, 2, True, True, 0.5, True, 2, "cpu", torch.float32).eval(),
            nn.LSTM(2, 2, 2, dropout=1.0, bidirectional=True),
            nn.GRU(2, 2, 2, False, dropout=1.0, device="cpu", dtype=torch.float32),
            nn.RNN(2, 3, 1, "relu", True, False, 0.0, True, device="cpu", dtype=torch.float32),
        ]
        packed = nn.utils.rnn.pack_padded_sequence(a.view(3, 2, 2), [1, 2, 1], True, False)
        results = [filled(each)(packed) for each in layers]
        kinds = isinstance(layers[0], nn.RNNBase), isinstance(nn.GRUCell(1, 1), nn.RNNCellBase)
        [(nn.utils.rnn.pad_packed_sequence(output), state) for output, state in results], kinds

  - id: py.layers.attention
    python:
      [torch.nn.MultiheadAttention, torch.nn.Transformer, torch.nn.TransformerEncoder,
       torch.nn.TransformerDecoder, torch.nn.TransformerEncoderLayer,
       torch.nn.TransformerDecoderLayer]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch import nn
        def filled(layer):
            nn.utils.vector_to_parameters(torch.arange(500.0).sin() / 2, layer.parameters())
            return layer
        layer = nn.TransformerDecoderLayer(4, 2, 3, 0.0, "gelu", norm_first=True)
        decoder = filled(nn.TransformerDecoder(layer, 2, nn.Identity()))
        causal = nn.Transformer.generate_square_subsequent_mask(3)
        decoder(a[:, None], b[:, None], causal, tgt_is_causal=True) / 4, repr(decoder)
      - |
        from torch import nn
        layer = nn.TransformerEncoderLayer(4, 2, 3, batch_first=True)
        encoder = nn.TransformerEncoder(layer, 1, None, True, True).eval()
        with torch.no_grad():
            result = encoder(x[None], src_key_padding_mask=torch.tensor([[False, False, True]]))
        result == 0
      - |
        from torch import nn
        model = nn.Transformer(4, 2, custom_encoder=nn.Identity(), custom_decoder=nn.Identity())
        repr(model)

  - id: py.layers.losses
    python:
      [torch.nn.L1Loss, torch.nn.MSELoss, torch.nn.SmoothL1Loss, torch.nn.HuberLoss,
       torch.nn.KLDivLoss, torch.nn.BCELoss, torch.nn.BCEWithLogitsLoss, torch.nn.NLLLoss,
       torch.nn.NLLLoss2d, torch.nn.CrossEntropyLoss, torch.nn.PoissonNLLLoss,
       torch.nn.GaussianNLLLoss, torch.nn.HingeEmbeddingLoss, torch.nn.CosineEmbeddingLoss,
       torch.nn.MarginRankingLoss, torch.nn.MultiMarginLoss, torch.nn.MultiLabelMarginLoss,
       torch.nn.MultiLabelSoftMarginLoss, torch.nn.SoftMarginLoss, torch.nn.TripletMarginLoss,
       torch.nn.TripletMarginWithDistanceLoss, torch.nn.CTCLoss, torch.nn.CosineSimilarity,
       torch.nn.PairwiseDistance]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch import nn
        layers = [
            nn.TripletMarginLoss(2.0, 1.0, 0.1, True, None, None, "none"),
            nn.TripletMarginLoss(size_average=False), nn.TripletMarginWithDistanceLoss(),
            nn.TripletMarginWithDistanceLoss(
                distance_function=nn.CosineSimilarity(0, 0.1),
                margin=0.5, swap=True, reduction="sum",
            ),
        ]
        old = nn.NLLLoss2d(pos[0], None, 1, None, "sum")(a, idx)
        [each(a, b, x) for each in layers], nn.PairwiseDistance(1.0, 0.1, True)(a, b), old

  - id: py.layers.paths
    python:
      [torch.nn.modules.AdaptiveAvgPool1d, torch.nn.modules.AdaptiveAvgPool2d,
       torch.nn.modules.AdaptiveAvgPool3d, torch.nn.modules.AdaptiveMaxPool1d,
       torch.nn.modules.AdaptiveMaxPool2d, torch.nn.modules.AdaptiveMaxPool3d,
       torch.nn.modules.AlphaDropout, torch.nn.modules.AvgPool1d, torch.nn.modules.AvgPool2d,
       torch.nn.modules.AvgPool3d, torch.nn.modules.BCELoss, torch.nn.modules.BCEWithLogitsLoss,
       torch.nn.modules.BatchNorm1d, torch.nn.modules.BatchNorm2d, torch.nn.modules.BatchNorm3d,
       torch.nn.modules.Bilinear, torch.nn.modules.CELU, torch.nn.modules.CTCLoss,
       torch.nn.modules.ChannelShuffle, torch.nn.modules.CircularPad1d,
       torch.nn.modules.CircularPad2d, torch.nn.modules.CircularPad3d,
       torch.nn.modules.ConstantPad1d, torch.nn.modules.ConstantPad2d,
       torch.nn.modules.ConstantPad3d, torch.nn.modules.Conv1d, torch.nn.modules.Conv2d,
       torch.nn.modules.Conv3d, torch.nn.modules.ConvTranspose1d, torch.nn.modules.ConvTranspose2d,
       torch.nn.modules.ConvTranspose3d, torch.nn.modules.CosineEmbeddingLoss,
       torch.nn.modules.CosineSimilarity, torch.nn.modules.CrossEntropyLoss,
       torch.nn.modules.Dropout, torch.nn.modules.Dropout1d, torch.nn.modules.Dropout2d,
       torch.nn.modules.Dropout3d, torch.nn.modules.ELU, torch.nn.modules.Embedding,
       torch.nn.modules.EmbeddingBag, torch.nn.modules.FeatureAlphaDropout,
       torch.nn.modules.Flatten, torch.nn.modules.Fold, torch.nn.modules.FractionalMaxPool2d,
       torch.nn.modules.FractionalMaxPool3d, torch.nn.modules.GELU, torch.nn.modules.GLU,
       torch.nn.modules.GRU, torch.nn.modules.GRUCell, torch.nn.modules.GaussianNLLLoss,
       torch.nn.modules.GroupNorm, torch.nn.modules.Hardshrink, torch.nn.modules.Hardsigmoid,
       torch.nn.modules.Hardswish, torch.nn.modules.Hardtanh, torch.nn.modules.HingeEmbeddingLoss,
       torch.nn.modules.HuberLoss, torch.nn.modules.Identity, torch.nn.modules.InstanceNorm1d,
       torch.nn.modules.InstanceNorm2d, torch.nn.modules.InstanceNorm3d, torch.nn.modules.KLDivLoss,
       torch.nn.modules.L1Loss, torch.nn.modules.LPPool1d, torch.nn.modules.LPPool2d,
       torch.nn.modules.LPPool3d, torch.nn.modules.LSTM, torch.nn.modules.LSTMCell,
       torch.nn.modules.LayerNorm, torch.nn.modules.LazyConv1d, torch.nn.modules.LazyConv2d,
       torch.nn.modules.LazyConv3d, torch.nn.modules.LazyConvTranspose1d,
       torch.nn.modules.LazyConvTranspose2d, torch.nn.modules.LazyConvTranspose3d,
       torch.nn.modules.LazyLinear, torch.nn.modules.LeakyReLU, torch.nn.modules.Linear,
       torch.nn.modules.LocalResponseNorm, torch.nn.modules.LogSigmoid, torch.nn.modules.LogSoftmax,
       torch.nn.modules.MSELoss, torch.nn.modules.MarginRankingLoss, torch.nn.modules.MaxPool1d,
       torch.nn.modules.MaxPool2d, torch.nn.modules.MaxPool3d, torch.nn.modules.MaxUnpool1d,
       torch.nn.modules.MaxUnpool2d, torch.nn.modules.MaxUnpool3d, torch.nn.modules.Mish,
       torch.nn.modules.ModuleDict, torch.nn.modules.ModuleList,
       torch.nn.modules.MultiLabelMarginLoss, torch.nn.modules.MultiLabelSoftMarginLoss,
       torch.nn.modules.MultiMarginLoss, torch.nn.modules.MultiheadAttention,
       torch.nn.modules.NLLLoss, torch.nn.modules.NLLLoss2d, torch.nn.modules.PReLU,
       torch.nn.modules.PairwiseDistance, torch.nn.modules.ParameterDict,
       torch.nn.modules.ParameterList, torch.nn.modules.PixelShuffle,
       torch.nn.modules.PixelUnshuffle, torch.nn.modules.PoissonNLLLoss, torch.nn.modules.RMSNorm,
       torch.nn.modules.RNN, torch.nn.modules.RNNBase, torch.nn.modules.RNNCell,
       torch.nn.modules.RNNCellBase, torch.nn.modules.RReLU, torch.nn.modules.ReLU,
       torch.nn.modules.ReLU6, torch.nn.modules.ReflectionPad1d, torch.nn.modules.ReflectionPad2d,
       torch.nn.modules.ReflectionPad3d, torch.nn.modules.ReplicationPad1d,
       torch.nn.modules.ReplicationPad2d, torch.nn.modules.ReplicationPad3d, torch.nn.modules.SELU,
       torch.nn.modules.Sequential, torch.nn.modules.SiLU, torch.nn.modules.Sigmoid,
       torch.nn.modules.SmoothL1Loss, torch.nn.modules.SoftMarginLoss, torch.nn.modules.Softmax,
       torch.nn.modules.Softmax2d, torch.nn.modules.Softmin, torch.nn.modules.Softplus,
       torch.nn.modules.Softshrink, torch.nn.modules.Softsign, torch.nn.modules.SyncBatchNorm,
       torch.nn.modules.Tanh, torch.nn.modules.Tanhshrink, torch.nn.modules.Threshold,
       torch.nn.modules.Transformer, torch.nn.modules.TransformerDecoder,
       torch.nn.modules.TransformerDecoderLayer, torch.nn.modules.TransformerEncoder,
       torch.nn.modules.TransformerEncoderLayer, torch.nn.modules.TripletMarginLoss,
       torch.nn.modules.TripletMarginWithDistanceLoss, torch.nn.modules.Unflatten,
       torch.nn.modules.Unfold, torch.nn.modules.Upsample, torch.nn.modules.UpsamplingBilinear2d,
       torch.nn.modules.UpsamplingNearest2d, torch.nn.modules.ZeroPad1d, torch.nn.modules.ZeroPad2d,
       torch.nn.modules.ZeroPad3d, torch.nn.modules.activation.CELU,
       torch.nn.modules.activation.ELU, torch.nn.modules.activation.GELU,
       torch.nn.modules.activation.GLU, torch.nn.modules.activation.Hardshrink,
       torch.nn.modules.activation.Hardsigmoid, torch.nn.modules.activation.Hardswish,
       torch.nn.modules.activation.Hardtanh, torch.nn.modules.activation.LeakyReLU,
       torch.nn.modules.activation.LogSigmoid, torch.nn.modules.activation.LogSoftmax,
       torch.nn.modules.activation.Mish, torch.nn.modules.activation.MultiheadAttention,
       torch.nn.modules.activation.PReLU, torch.nn.modules.activation.RReLU,
       torch.nn.modules.activation.ReLU, torch.nn.modules.activation.ReLU6,
       torch.nn.modules.activation.SELU, torch.nn.modules.activation.SiLU,
       torch.nn.modules.activation.Sigmoid, torch.nn.modules.activation.Softmax,
       torch.nn.modules.activation.Softmax2d, torch.nn.modules.activation.Softmin,
       torch.nn.modules.activation.Softplus, torch.nn.modules.activation.Softshrink,
       torch.nn.modules.activation.Softsign, torch.nn.modules.activation.Tanh,
       torch.nn.modules.activation.Tanhshrink, torch.nn.modules.activation.Threshold,
       torch.nn.modules.batchnorm.BatchNorm1d, torch.nn.modules.batchnorm.BatchNorm2d,
       torch.nn.modules.batchnorm.BatchNorm3d, torch.nn.modules.batchnorm.SyncBatchNorm,
       torch.nn.modules.channelshuffle.ChannelShuffle, torch.nn.modules.container.ModuleDict,
       torch.nn.modules.container.ModuleList, torch.nn.modules.container.ParameterDict,
       torch.nn.modules.container.ParameterList, torch.nn.modules.container.Sequential,
       torch.nn.modules.conv.Conv1d, torch.nn.modules.conv.Conv2d, torch.nn.modules.conv.Conv3d,
       torch.nn.modules.conv.ConvTranspose1d, torch.nn.modules.conv.ConvTranspose2d,
       torch.nn.modules.conv.ConvTranspose3d, torch.nn.modules.conv.LazyConv1d,
       torch.nn.modules.conv.LazyConv2d, torch.nn.modules.conv.LazyConv3d,
       torch.nn.modules.conv.LazyConvTranspose1d, torch.nn.modules.conv.LazyConvTranspose2d,
       torch.nn.modules.conv.LazyConvTranspose3d, torch.nn.modules.distance.CosineSimilarity,
       torch.nn.modules.distance.PairwiseDistance, torch.nn.modules.dropout.AlphaDropout,
       torch.nn.modules.dropout.Dropout, torch.nn.modules.dropout.Dropout1d,
       torch.nn.modules.dropout.Dropout2d, torch.nn.modules.dropout.Dropout3d,
       torch.nn.modules.dropout.FeatureAlphaDropout, torch.nn.modules.flatten.Flatten,
       torch.nn.modules.flatten.Unflatten, torch.nn.modules.fold.Fold, torch.nn.modules.fold.Unfold,
       torch.nn.modules.instancenorm.InstanceNorm1d, torch.nn.modules.instancenorm.InstanceNorm2d,
       torch.nn.modules.instancenorm.InstanceNorm3d, torch.nn.modules.linear.Bilinear,
       torch.nn.modules.linear.Identity, torch.nn.modules.linear.LazyLinear,
       torch.nn.modules.linear.Linear, torch.nn.modules.loss.BCELoss,
       torch.nn.modules.loss.BCEWithLogitsLoss, torch.nn.modules.loss.CTCLoss,
       torch.nn.modules.loss.CosineEmbeddingLoss, torch.nn.modules.loss.CrossEntropyLoss,
       torch.nn.modules.loss.GaussianNLLLoss, torch.nn.modules.loss.HingeEmbeddingLoss,
       torch.nn.modules.loss.HuberLoss, torch.nn.modules.loss.KLDivLoss,
       torch.nn.modules.loss.L1Loss, torch.nn.modules.loss.MSELoss,
       torch.nn.modules.loss.MarginRankingLoss, torch.nn.modules.loss.MultiLabelMarginLoss,
       torch.nn.modules.loss.MultiLabelSoftMarginLoss, torch.nn.modules.loss.MultiMarginLoss,
       torch.nn.modules.loss.NLLLoss, torch.nn.modules.loss.NLLLoss2d,
       torch.nn.modules.loss.PoissonNLLLoss, torch.nn.modules.loss.SmoothL1Loss,
       torch.nn.modules.loss.SoftMarginLoss, torch.nn.modules.loss.TripletMarginLoss,
       torch.nn.modules.loss.TripletMarginWithDistanceLoss,
       torch.nn.modules.normalization.GroupNorm, torch.nn.modules.normalization.LayerNorm,
       torch.nn.modules.normalization.LocalResponseNorm, torch.nn.modules.normalization.RMSNorm,
       torch.nn.modules.padding.CircularPad1d, torch.nn.modules.padding.CircularPad2d,
       torch.nn.modules.padding.CircularPad3d, torch.nn.modules.padding.ConstantPad1d,
       torch.nn.modules.padding.ConstantPad2d, torch.nn.modules.padding.ConstantPad3d,
       torch.nn.modules.padding.ReflectionPad1d, torch.nn.modules.padding.ReflectionPad2d,
       torch.nn.modules.padding.ReflectionPad3d, torch.nn.modules.padding.ReplicationPad1d,
       torch.nn.modules.padding.ReplicationPad2d, torch.nn.modules.padding.ReplicationPad3d,
       torch.nn.modules.padding.ZeroPad1d, torch.nn.modules.padding.ZeroPad2d,
       torch.nn.modules.padding.ZeroPad3d, torch.nn.modules.pixelshuffle.PixelShuffle,
       torch.nn.modules.pixelshuffle.PixelUnshuffle, torch.nn.modules.pooling.AdaptiveAvgPool1d,
       torch.nn.modules.pooling.AdaptiveAvgPool2d, torch.nn.modules.pooling.AdaptiveAvgPool3d,
       torch.nn.modules.pooling.AdaptiveMaxPool1d, torch.nn.modules.pooling.AdaptiveMaxPool2d,
       torch.nn.modules.pooling.AdaptiveMaxPool3d, torch.nn.modules.pooling.AvgPool1d,
       torch.nn.modules.pooling.AvgPool2d, torch.nn.modules.pooling.AvgPool3d,
       torch.nn.modules.pooling.FractionalMaxPool2d, torch.nn.modules.pooling.FractionalMaxPool3d,
       torch.nn.modules.pooling.LPPool1d, torch.nn.modules.pooling.LPPool2d,
       torch.nn.modules.pooling.LPPool3d, torch.nn.modules.pooling.MaxPool1d,
       torch.nn.modules.pooling.MaxPool2d, torch.nn.modules.pooling.MaxPool3d,
       torch.nn.modules.pooling.MaxUnpool1d, torch.nn.modules.pooling.MaxUnpool2d,
       torch.nn.modules.pooling.MaxUnpool3d, torch.nn.modules.rnn.GRU, torch.nn.modules.rnn.GRUCell,
       torch.nn.modules.rnn.LSTM, torch.nn.modules.rnn.LSTMCell, torch.nn.modules.rnn.RNN,
       torch.nn.modules.rnn.RNNBase, torch.nn.modules.rnn.RNNCell, torch.nn.modules.rnn.RNNCellBase,
       torch.nn.modules.sparse.Embedding, torch.nn.modules.sparse.EmbeddingBag,
       torch.nn.modules.transformer.Transformer, torch.nn.modules.transformer.TransformerDecoder,
       torch.nn.modules.transformer.TransformerDecoderLayer,
       torch.nn.modules.transformer.TransformerEncoder,
       torch.nn.modules.transformer.TransformerEncoderLayer, torch.nn.modules.upsampling.Upsample,
       torch.nn.modules.upsampling.UpsamplingBilinear2d,
       torch.nn.modules.upsampling.UpsamplingNearest2d]
    to: opferry_runtime.nn.$name
    examples:
      - |
        from torch.nn import modules
        from torch.nn.modules.container import ModuleDict, ModuleList, Sequential
        from torch.nn.modules.dropout import Dropout
        stack = Sequential(Dropout(0.5, False), modules.Dropout(1.0, False), modules.Sequential())
        repr(ModuleDict({"all": ModuleList([stack, modules.ModuleList([])])}))
      - |
        from torch.nn.modules import Flatten, Identity, Upsample
        from torch.nn.modules import batchnorm, flatten, linear, upsampling
        layers = [
            Identity(1), Flatten(0, 1), Upsample(None, 2, "linear", True, False),
            linear.Identity(1), flatten.Flatten(0, 1),
            upsampling.Upsample(5, None, "area", None, None),
            batchnorm.SyncBatchNorm(3, 0.1, 0.5, True, False, None, "cpu", torch.float32),
        ]
        [each(a[None]) for each in layers]

  - id: py.layers.bases.batchnorm
    python:
      [torch.nn.modules.batchnorm._BatchNorm, torch.nn.modules.batchnorm._NormBase]
    to: opferry_runtime.nn.modules.batchnorm.$name
    examples:
      - |
        from torch import nn
        from torch.nn.modules.batchnorm import _BatchNorm, _NormBase
        class AnyRank(_BatchNorm):
            def _check_input_dim(self, input):
                pass
        AnyRank(4)(a), isinstance(nn.BatchNorm2d(1), _BatchNorm), issubclass(AnyRank, _NormBase)

  - id: py.layers.bases.conv
    python:
      [torch.nn.modules.conv._ConvNd, torch.nn.modules.conv._ConvTransposeNd]
    to: opferry_runtime.nn.modules.conv.$name
    examples:
      - |
        from torch import nn
        from torch.nn.modules.conv import _ConvNd, _ConvTransposeNd
        class Own(_ConvNd):
            def __init__(self):
                super().__init__(2, 4, (3,), (1,), (0,), (1,), False, (0,), 2, True, "zeros")
        repr(Own()), Own().weight.shape, isinstance(nn.ConvTranspose1d(1, 1, 1), _ConvTransposeNd)

  - id: py.layers.bases.instancenorm
    python: torch.nn.modules.instancenorm._InstanceNorm
    to: opferry_runtime.nn.modules.instancenorm.$name
    examples:
      - |
        from torch import nn
        isinstance(nn.InstanceNorm2d(1), nn.modules.instancenorm._InstanceNorm)

  - id: py.layers.bases.dropout
    python: torch.nn.modules.dropout._DropoutNd
    to: opferry_runtime.nn.modules.dropout.$name
    examples:
      - |
        from torch import nn
        isinstance(nn.Dropout2d(), nn.modules.dropout._DropoutNd)

  - id: py.layers.bases.linear
    python: torch.nn.modules.linear.NonDynamicallyQuantizableLinear
    to: opferry_runtime.nn.modules.linear.$name
    examples:
      - |
        from torch import nn
        projection = nn.MultiheadAttention(2, 1).out_proj
        type(projection) is nn.modules.linear.NonDynamicallyQuantizableLinear

  - id: py.layers.bases.lazy
    python: torch.nn.modules.lazy.LazyModuleMixin
    to: opferry_runtime.nn.modules.lazy.$name
    examples:
      - |
        from torch import nn
        isinstance(nn.LazyLinear(1), nn.modules.lazy.LazyModuleMixin)

  - id: py.layers.bases.transformer
    python:
      [torch.nn.modules.transformer._get_clones, torch.nn.modules.transformer._get_activation_fn]
    to: opferry_runtime.nn.modules.transformer.$name
    examples:
      - |
        from torch import nn
        from torch.nn.modules.transformer import _get_activation_fn, _get_clones
        _get_activation_fn("gelu")(a), repr(_get_clones(nn.ReLU(), 2))

  - id: py.layers.bases.loss
    python:
      [torch.nn.modules.loss._Loss, torch.nn.modules.loss._WeightedLoss]
    to: opferry_runtime.nn.modules.loss.$name
    examples:
      - |
        from torch.nn.modules.loss import _Loss, _WeightedLoss
        _Loss(None, False, "sum").reduction, _WeightedLoss(v, False, None, "none").weight

  - id: py.layer_helpers
    python:
      [torch.nn.modules.utils._ntuple, torch.nn.modules.utils._single, torch.nn.modules.utils._pair,
       torch.nn.modules.utils._triple, torch.nn.modules.utils._quadruple,
       torch.nn.modules.utils._reverse_repeat_tuple,
       torch.nn.modules.utils.consume_prefix_in_state_dict_if_present]
    to: opferry_runtime.nn.modules.utils.$name
    examples:
      - |
        from torch.nn.modules.utils import _ntuple, _pair, _quadruple, _single, _triple
        _single(1), _pair(2), _pair([3, 4]), _triple(5), _quadruple(6), _ntuple(5, "five")(7)
      - |
        from torch.nn.modules import utils
        state = {"module.a": 1, "b": 2}
        utils.consume_prefix_in_state_dict_if_present(state, "module.")
        list(state.items()), utils._reverse_repeat_tuple((1, 2), 2)

  - id: py.layers.annotations
    python:
      [torch.nn.common_types._size_1_t, torch.nn.common_types._size_2_t,
       torch.nn.common_types._size_3_t, torch.nn.common_types._size_4_t,
       torch.nn.common_types._size_5_t, torch.nn.common_types._size_6_t,
       torch.nn.common_types._size_any_t, torch.nn.common_types._size_any_opt_t,
       torch.nn.common_types._size_2_opt_t, torch.nn.common_types._size_3_opt_t,
       torch.nn.common_types._ratio_2_t, torch.nn.common_types._ratio_3_t,
       torch.nn.common_types._ratio_any_t]
    to: opferry_runtime.nn.common_types.$name
    examples:
      - |
        from typing import get_args
        from torch.nn import common_types as types
        kinds = [
            types._size_1_t, types._size_2_t, types._size_3_t, types._size_4_t, types._size_5_t,
            types._size_6_t, types._size_any_t, types._size_any_opt_t, types._size_2_opt_t,
            types._size_3_opt_t, types._ratio_2_t, types._ratio_3_t, types._ratio_any_t,
        ]
        [len(get_args(each)) for each in kinds]

  - id: py.attention.backends
    python:
      [torch.nn.attention.sdpa_kernel, torch.nn.attention.SDPBackend]
    to: opferry_runtime.nn.attention.$name
    examples:
      - |
        from torch.nn.attention import SDPBackend, sdpa_kernel
        with sdpa_kernel([SDPBackend.MATH, SDPBackend.FLASH_ATTENTION], set_priority=True):
            result = torch.nn.functional.scaled_dot_product_attention(a, b, x)
        result
