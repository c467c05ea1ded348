"""A package with tensor maths in a .cu file, from a plain `convert` and pip to its results."""

from corpus.public.trial import compare, lay_out_original
from corpus.public.usages import USAGES
from scoreboard.compiler import including
from scoreboard.packages import load_packages
from support import build_module, convert, run, torch_framework
from support.installing import pip_install

NAME = "fastgeodis"


def test_it_builds_with_its_cuda_and_matches_the_original(tmp_path):
    package, usage, site = load_packages()[NAME], USAGES[NAME], tmp_path / "site"
    source = package.unpack(tmp_path)
    output = convert(source, tmp_path / "output").output
    pip_install(output, site, env={**package.environment, "CFLAGS": "-g0 -O0"})
    (library,) = site.glob("*.so")
    assert ".nv_fatbin" in run(["readelf", "--sections", library]).stdout

    ((module, (sources,)),) = usage.libraries.items()
    (source / "whole.cpp").write_text(including(sources))
    flags = [*usage.flags, "-DNDEBUG"]  # As setuptools passes it.
    built = build_module(torch_framework(), module, [source / "whole.cpp"], tmp_path, flags=flags)
    original = lay_out_original(usage, source, {module: built}, tmp_path / "torch-site")
    results = compare(usage, original, site, tmp_path)
    assert [f"{case}: {difference}" for case, difference in results if difference] == []
