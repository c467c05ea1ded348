"""The calls that prove each project. test_corpus/README.md lists the inputs that are left out."""

from corpus.proof.projects import correlation, discounted_cumsum, rms_norm, torchsort

PROJECTS = {
    "rms_norm": rms_norm.PROJECT,
    "spatial-correlation-sampler": correlation.PROJECT,
    "torch-discounted-cumsum": discounted_cumsum.PROJECT,
    "torchsort": torchsort.PROJECT,
}
