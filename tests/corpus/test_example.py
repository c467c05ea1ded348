"""The converted example builds with the CMake file that docs/building.md gives for it."""

import re
import shutil
import sys

from support import ROOT, run
from support.installing import without_torch


def test_the_documented_cmake_file_builds_it(converted_corpus, tmp_path):
    project = shutil.copytree(converted_corpus("rms_norm").output, tmp_path / "project")
    manual = (ROOT / "docs" / "building.md").read_text(encoding="utf-8")
    (project / "CMakeLists.txt").write_text(re.search(r"```cmake\n(.*?)```", manual, re.DOTALL)[1])
    build = tmp_path / "build"
    run(["cmake", "-S", project, "-B", build, f"-DPython_EXECUTABLE={sys.executable}"])
    run(["cmake", "--build", build])

    call = "rms_norm.forward(paddle.full([1, 2], -3.0), paddle.to_tensor([1.0, 2.0]), epsilon=7)"
    code = f"import paddle, rms_norm; print({call}.tolist())"
    result = run([sys.executable, "-c", code], env=without_torch(build))
    assert result.stdout.splitlines()[-1] == "[[-0.75, -1.5]]"
