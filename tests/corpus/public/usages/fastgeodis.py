"""Calls of fastgeodis: each of its four methods, in two and three dimensions."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from corpus.public.cases import Case, Usage
from corpus.public.usages.draw import Draw, whole


def cases() -> Iterator[Case]:
    for shape, channels, weight in itertools.product([(7, 9), (4, 5, 6)], [1, 3], [0.0, 0.5, 1.0]):
        draw, rank = Draw("float32", transposed=False), f"{len(shape)}d"
        # Sums of sixteenths are exact, so a convolution may add in any order.
        image = whole(draw.random.integers(0, 17, (1, channels, *shape)) / 16, "float32")
        mask = whole(draw.random.uniform(size=(1, 1, *shape)) > 0.2, "float32")
        spacing = [[1.0, 0.5, 2.0]] if rank == "3d" else []
        scans = (f"generalised_geodesic{rank}", ["", "_toivanen"], [1e10, weight, 2])
        fronts = (f"geodesic{rank}", ["_pixelqueue", "_fastmarch"], [weight])
        for stem, methods, settings in (scans, fronts):
            for method in methods:
                yield Case(f"{stem}{method}", [image, mask, *spacing, *settings])
                yield Case(f"signed_{stem}{method}", [image, mask, *spacing, *settings])
                yield Case(f"GSF{rank}{method}", [image, mask, 0.125, *spacing, *settings])
                wrong = [whole(image.values[0], "float32"), mask, *spacing, *settings]
                yield Case(f"{stem}{method}", wrong, raises=True)
        doubles = [replace(image, dtype="float64"), mask, *spacing, 1e10, weight]
        yield Case(f"generalised_geodesic{rank}", doubles, raises=True)


_SOURCES = "fastgeodis fastgeodis_cpu geodis_fastmarch geodis_pixelqueue geodis_toivanen"
USAGE = Usage(
    "FastGeodis",
    ".",
    {"FastGeodisCpp": [[f"FastGeodis/{name}.cpp" for name in _SOURCES.split()]]},
    cases,
    flags=["-Idependency"],
)
