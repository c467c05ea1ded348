"""The packages that are compared through their Python API."""

from corpus.public.usages import (
    cluster,
    correlation,
    discounted_cumsum,
    fastgeodis,
    inplace_abn,
    scatter,
    spline_conv,
    torchlpc,
    torchsort,
)

USAGES = {
    "fastgeodis": fastgeodis.USAGE,
    "inplace-abn": inplace_abn.USAGE,
    "spatial-correlation-sampler": correlation.USAGE,
    "torch-cluster": cluster.USAGE,
    "torch-discounted-cumsum": discounted_cumsum.USAGE,
    "torch-scatter": scatter.USAGE,
    "torch-spline-conv": spline_conv.USAGE,
    "torchlpc": torchlpc.USAGE,
    "torchsort": torchsort.USAGE,
}
