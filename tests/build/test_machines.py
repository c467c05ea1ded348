"""What the build makes of other machines: Paddle's GPU wheel, its other versions, odd toolkits.

Each is made of links to the real Paddle and the real toolkit. Only Paddle's version file differs.
"""

import json
import platform
import shutil
import sys
from pathlib import Path

import pytest

from support import cuda_home, package_root, run, runtime_roots

SETTINGS = """
import json
from opferry_runtime import cpp_extension
extension = cpp_extension.{}("m", [])
print(json.dumps(vars(extension)))
"""


def link_into(folder: Path, entries) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for entry in entries:
        (folder / entry.name).symlink_to(entry)


class Machine:
    def __init__(self, root: Path) -> None:
        self.site, self.toolkit = root / "site", root / "toolkit"
        for folder in runtime_roots():
            shutil.copytree(folder, self.site / "opferry_runtime", dirs_exist_ok=True)

    def install_paddle(self, **facts: str) -> None:
        real, own = package_root("paddle"), self.site / "paddle"
        link_into(own, (each for each in real.iterdir() if each.name != "version"))
        changes = "".join(f"\n{name} = {value!r}" for name, value in facts.items())
        (own / "version").mkdir()
        (own / "version/__init__.py").write_text(
            (real / "version/__init__.py").read_text() + changes
        )

    def install_wheels(self, *names: str) -> None:
        link_into(
            self.site / "nvidia",
            (package_root("paddle").parent / "nvidia" / each for each in names),
        )

    def install_toolkit(self, *, below: str = ".", without: tuple[str, ...] = ()) -> None:
        link_into(self.toolkit, [cuda_home() / "bin"])
        for part in ("include", "lib64"):
            entries = (cuda_home() / part).iterdir()
            kept = (each for each in entries if not any(map(each.match, without)))
            link_into(self.toolkit / below / part.removesuffix("64"), kept)

    def python(self, code: str, status: int = 0):
        env = {"PYTHONPATH": str(self.site), "CUDA_HOME": str(self.toolkit)}
        return run([sys.executable, "-P", "-c", code], env=env, status=status)

    def extension(self, kind: str) -> dict:
        return json.loads(self.python(SETTINGS.format(kind)).stdout)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def uses_streams(extension: dict) -> bool:
    return ["PADDLE_WITH_CUDA", None] in extension["define_macros"]


@pytest.mark.parametrize("lacking", ["*", "cublas*", "nvrtc.h"])
def test_cpp_is_built_without_a_toolkit_that_lacks_a_header_of_paddles(machine, lacking):
    machine.install_paddle(cuda_version="13.0")
    machine.install_wheels("cudnn")
    machine.install_toolkit(without=(lacking,))
    assert not uses_streams(machine.extension("CppExtension"))


def test_wheels_supply_what_a_toolkit_lacks_and_hide_none_of_its_headers(machine):
    machine.install_paddle(cuda_version="13.0")
    machine.install_wheels("cudnn", "cu13")
    machine.install_toolkit(without=("*cudnn*", "*cusolver*"))
    extension = machine.extension("CppExtension")
    assert uses_streams(extension)
    folders = extension["include_dirs"]
    wheels = machine.site / "nvidia"
    assert folders.index(f"{machine.toolkit}/include") < folders.index(f"{wheels}/cu13/include")
    assert "-l:libcudnn.so.9" in extension["extra_link_args"]
    assert f"{wheels}/cudnn/lib" in extension["library_dirs"]
    assert "$ORIGIN/nvidia/cudnn/lib" in extension["runtime_library_dirs"]


BUILD_AND_LIST = """
from opferry_runtime import cpp_extension
extension = cpp_extension.{}("m", ["{}"])
has_macro = ("OPFERRY_WITH_ELEMENT_KERNELS", None) in extension.define_macros
print(has_macro, *(path.rpartition("/")[2] for path in cpp_extension.runtime_sources(extension)))
"""


@pytest.mark.parametrize(
    ("cuda", "kind", "source", "expected"),
    [
        ("13.0", "CUDAExtension", "k.cu", "True elements.cu"),
        ("13.0", "CUDAExtension", "m.cpp", "False"),
        ("13.0", "CppExtension", "m.cpp", "False"),
        ("False", "CUDAExtension", "k.cu", "False"),
    ],
)
def test_a_build_that_runs_nvcc_for_a_gpu_gets_our_own_fills(machine, cuda, kind, source, expected):
    machine.install_paddle(cuda_version=cuda)
    machine.install_toolkit()
    assert machine.python(BUILD_AND_LIST.format(kind, source)).stdout.strip() == expected


def test_our_fills_are_compiled_once_if_a_glob_finds_them(machine):
    machine.install_paddle(cuda_version="13.0")
    machine.install_toolkit()
    found = machine.site / "opferry_runtime/opferry/target/elements.cu"
    assert machine.python(BUILD_AND_LIST.format("CUDAExtension", found)).stdout.strip() == "True"


def test_a_toolkit_laid_out_as_condas(machine, tmp_path):
    below = f"targets/{platform.machine().replace('aarch64', 'sbsa')}-linux"
    machine.install_toolkit(below=below)
    extension = machine.extension("CUDAExtension")
    assert f"{machine.toolkit}/{below}/include" in extension["include_dirs"]
    assert f"{machine.toolkit}/{below}/lib" in extension["library_dirs"]


@pytest.mark.parametrize("module", ["cpp_extension", "devices", "maths"])
def test_an_old_paddle_is_refused_by_name(machine, module):
    machine.install_paddle(full_version="3.2.2", minor="2")
    message = machine.python(f"import opferry_runtime.{module}", status=1).stderr
    assert "ImportError: Paddle 3.2.2 is too old" in message


@pytest.mark.parametrize(("version", "warns"), [("3.3.0", False), ("3.4.0", True), ("0.0.0", True)])
def test_an_untried_paddle_gets_a_warning(machine, version, warns):
    major, minor, _ = version.split(".")
    machine.install_paddle(full_version=version, major=major, minor=minor)
    message = machine.python("import opferry_runtime.cpp_extension").stderr
    assert (f"has not been tried with Paddle {version}" in message) == warns
