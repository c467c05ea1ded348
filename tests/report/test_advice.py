"""`rules explain` says what a conversion does, and `doctor` what is missing."""

import re

import pytest

from support import run_opferry


@pytest.mark.parametrize(
    ("name", "status", "verdict", "rules"),
    [
        ("torch.nn.Linear", 0, "converted", ["py.layers.linear"]),
        ("torch.Tensor.view", 0, "converted", ["py.shapes"]),
        ("torch.distributed.all_reduce", 0, "converted", ["py.distributed"]),
        ("torch.vander", 0, "caveat", []),  # PaConvert has it.
        ("torch.xpu.synchronize", 0, "unsupported", ["py.other_devices"]),
        ("torch.nothing", 1, "unsupported", []),
    ],
)
def test_a_python_name_is_explained_as_it_converts(name, status, verdict, rules):
    text = run_opferry("rules", "explain", name, status=status).stdout
    assert text.startswith(f"# {verdict} '{name}': ")
    assert re.findall(r"(?m)^id: (.*)", text) == rules


def test_doctor_covers_what_is_optional(tmp_path):
    def rows(**environment):
        text = run_opferry("doctor", env=environment).stdout
        assert text.endswith("All that is essential was found.\n")
        return {line[9:27].strip(): line.split()[0] for line in text.splitlines()[1:-1]}

    programs = ["Git", "C++ compiler", "CMake"]
    found = rows()
    assert {found[name] for name in [*programs, "PaConvert 3.3.1", "numpy", "triton"]} == {"found"}
    lacking = rows(PATH=str(tmp_path), CXX="no-such-compiler")
    assert {lacking[name] for name in programs} == {"missing"}
