"""Calls of spatial-correlation-sampler."""

import itertools
from collections.abc import Iterator

from corpus.public.cases import Case, Usage
from corpus.public.usages.draw import FORMS, Draw


def cases() -> Iterator[Case]:
    settings = [
        {},
        {"kernel_size": 3, "patch_size": 3, "padding": 1},
        {"kernel_size": (1, 3), "patch_size": (3, 5), "stride": 2, "dilation": 2},
        {"patch_size": 3, "dilation_patch": (2, 1)},
    ]
    for form, options in itertools.product(FORMS, settings):
        draw = Draw(*form)
        images = draw.real(2, 3, 8, 9), draw.real(2, 3, 8, 9)
        yield Case("spatial_correlation_sample", images, options)
        yield Case(
            "SpatialCorrelationSampler()", [images[0], draw.real(2, 3, 8, 9, grad=False)], options
        )


USAGE = Usage(
    "spatial_correlation_sampler",
    "Correlation_Module",
    {
        "spatial_correlation_sampler_backend": [
            ["Correlation_Module/correlation.cpp", "Correlation_Module/correlation_sampler.cpp"]
        ]
    },
    cases,
)
