"""The runtime's build module, driven by converted scripts with the real compilers and Paddle.

Most sources here include no Paddle header, which keeps them quick; tests/corpus builds real ones.
"""

import json
import os
import shutil
import sys
import sysconfig
import tarfile
from pathlib import Path

import pytest

from support import cuda_home, run, runtime_roots
from support.engine import built_in_rows
from support.installing import build_environment, pip_install, without_torch

SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
BACKEND = "setuptools.build_meta"  # It leaves the script's folder off sys.path.
PREAMBLE = """
from setuptools import find_namespace_packages, setup
import torch
from torch.utils.cpp_extension import *
"""
# A module whose `value` is the C++ expression VALUE.
MODULE = """
#include <Python.h>
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
int other();
PyMODINIT_FUNC JOIN(PyInit_, PADDLE_EXTENSION_NAME)() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "module"};
  PyObject* module = PyModule_Create(&definition);
  PyModule_AddIntConstant(module, "value", VALUE);
  return module;
}
"""


@pytest.fixture
def make_project(convert_files, tmp_path):
    """Lays out a project with its build files converted, as the program would."""

    def make(script: str, files: dict[str, str] | None = None) -> Path:
        root = tmp_path / "my project"
        files = {"setup.py": PREAMBLE + script, "module.cpp": MODULE, **(files or {})}
        response = convert_files(files)
        assert response.apis("unsupported") == []
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(response.changed.get(path, text.encode()))
        for folder in runtime_roots():
            shutil.copytree(folder, root / "opferry_runtime", dirs_exist_ok=True)
        return root

    return make


def setup_of(*extensions: str, build: str = "BuildExtension", more: str = "") -> str:
    modules = ", ".join(extensions)
    return f"setup(name='p', ext_modules=[{modules}], cmdclass={{'build_ext': {build}}}, {more})"


def run_setup(project: Path, *arguments: str, status: int = 0, **env: str) -> str:
    command = [sys.executable, "setup.py", *(arguments or ["build_ext", "--inplace"])]
    result = run(command, cwd=project, env={**build_environment(project), **env}, status=status)
    return result.stdout + result.stderr


def evaluate(site: Path, statements: str):
    """The JSON that `statements` leave in `result`, in a process without PyTorch."""
    code = f"import json\n{statements}\nprint(json.dumps(result))"
    result = run([sys.executable, "-P", "-c", code], env=without_torch(site))
    return json.loads(result.stdout.splitlines()[-1])


def test_several_extensions_keep_their_names_and_their_flags(make_project, tmp_path):
    script = "shared = ['-std=c++14', '-DBASE=10']\n" + setup_of(
        "CppExtension('top', ['module.cpp'], extra_compile_args=shared, libraries=['c10'],"
        " define_macros=[('VALUE', '__cplusplus')])",
        "CppExtension(name='pkg.sub._C', sources=['module.cpp', 'other.cpp'], include_dirs=['inc'],"
        " undef_macros=['NDEBUG'], extra_compile_args={'cxx': [*shared, '-DVALUE=other()']})",
        more="packages=find_namespace_packages()",
    )
    other = """
        #include "two.h"
        #if defined(NDEBUG) || __has_include(<ATen/core/TensorBody.h>)
        #error
        #endif
        #if __has_include("opferry/tensor.h") && __has_include("paddle/phi/api/include/api.h")
        int other() { return BASE + TWO; }
        #endif
    """
    files = {
        "other.cpp": other,
        "inc/two.h": "#define TWO 2\n",
        "pkg/sub/__init__.py": "",
        "pyproject.toml": f"[build-system]\nrequires=['torch']\nbuild-backend='{BACKEND}'",
    }
    site = tmp_path / "site"
    pip_install(make_project(script, files), site)
    values = evaluate(site, "import top, pkg.sub._C\nresult = [top.value, pkg.sub._C.value]")
    assert values == [201703, 12]
    assert not (site / "opferry_runtime").exists()


def test_a_module_works_whether_or_not_paddle_came_first(make_project):
    source = """
        #include "opferry/extension.h"
        PYBIND11_MODULE(PADDLE_EXTENSION_NAME, m) {
          m.def("make", [] { return opferry::zeros({2}); });
          m.def("count", [](const paddle::Tensor& x) { return x.numel(); });
        }
    """
    script = setup_of("CppExtension('m', ['m.cpp'], extra_compile_args=['-O0'])")
    project = make_project(script, {"m.cpp": source})
    run_setup(project)
    calls = "result = [m.make().tolist()]\nimport paddle\nresult.append(m.count(paddle.ones([3])))"
    assert evaluate(project, f"import m\n{calls}") == [[0, 0], 3]
    assert evaluate(project, f"import paddle, m\n{calls}") == [[0, 0], 3]


def test_a_source_distribution_builds_and_the_runtime_is_no_package(make_project, tmp_path):
    script = setup_of("CppExtension('pkg.m', ['module.cpp'], define_macros=[('VALUE', 7)])")
    # With no packages named, setuptools looks for them, and refuses to find two.
    files = {"pyproject.toml": "[project]\nname='p'\nversion='1'\n", "pkg/__init__.py": ""}
    project = make_project(script, files)
    run_setup(project, "sdist")
    (archive,) = (project / "dist").iterdir()
    with tarfile.open(archive) as tar:
        assert "p-1/opferry_runtime/opferry/tensor.h" in tar.getnames()
    pip_install(archive, tmp_path / "site")
    assert evaluate(tmp_path / "site", "from pkg.m import value as result") == 7
    assert not (tmp_path / "site" / "opferry_runtime").exists()


def test_cuda_sources_get_pytorchs_defaults_and_their_own_flags(make_project):
    kernel = """
        #include <cublas_v2.h>
        #if !defined(__CUDA_NO_HALF_OPERATORS__) || !defined(__CUDACC_RELAXED_CONSTEXPR__) || \\
            defined(__CUDA_NO_HALF_CONVERSIONS__) || defined(VALUE) || defined(PADDLE_WITH_CUDA)
        #error
        #endif
        __device__ int twice(int);
        __global__ void kernel(int* x) { *x = twice(*x); }
        int other() {
          int sum = 0, major = 0;
          for (int architecture : {__CUDA_ARCH_LIST__}) sum += architecture;
          cublasGetProperty(MAJOR_VERSION, &major);
          return major == CUBLAS_VER_MAJOR ? sum : -1;
        }
    """
    script = setup_of(
        "CUDAExtension('m', ['module.cpp', 'module.cu', 'twice.cu'], dlink=True,"
        " libraries=['nvToolsExt'], extra_link_args=['-lnvToolsExt', '-ltorch_cuda'],"
        " extra_compile_args={'cxx': ['-DVALUE=other()'],"
        " 'nvcc': ['-rdc=true', '-U__CUDA_NO_HALF_CONVERSIONS__']})"
    )
    files = {"module.cu": kernel, "twice.cu": "__device__ int twice(int x) { return 2 * x; }"}
    project = make_project(script, files)
    run_setup(project, TORCH_CUDA_ARCH_LIST="8.0;Hopper")
    assert evaluate(project, "from m import value as result") == 800 + 900


@pytest.mark.parametrize(
    ("flags", "architectures", "expected"),
    [
        ([], "9.0a+PTX", ["compute_90a,code=compute_90a", "compute_90a,code=sm_90a"]),
        (["-arch=sm_86"], "8.0", []),
        (["-Xcompiler", "-march=native"], "8.0", ["compute_80,code=sm_80"]),
        ([], "", ["compute_75,code=compute_75", "compute_75,code=sm_75"]),
    ],
)
def test_the_architectures_that_nvcc_is_given(make_project, flags, architectures, expected):
    script = setup_of(f"CUDAExtension('m', ['k.cu'], extra_compile_args={{'nvcc': {flags}}})")
    output = run_setup(make_project(script, {"k.cu": ""}), TORCH_CUDA_ARCH_LIST=architectures)
    prefix = "-gencode=arch="
    assert [w.removeprefix(prefix) for w in output.split() if w.startswith(prefix)] == expected


def test_an_unknown_architecture_is_named(make_project):
    project = make_project(setup_of("CUDAExtension('m', ['k.cu'])"), {"k.cu": ""})
    output = run_setup(project, status=1, TORCH_CUDA_ARCH_LIST="8.0 sm90")
    assert "TORCH_CUDA_ARCH_LIST: unknown CUDA architecture 'sm90'" in output


def test_a_missing_toolkit_raises_what_scripts_catch(make_project, tmp_path):
    script = "try:\n  CUDAExtension('m', [])\nexcept OSError as error:\n  print(error)\n"
    assert "set CUDA_HOME" in run_setup(make_project(script), CUDA_HOME=str(tmp_path / "none"))


def test_a_missing_paddle_is_named(make_project):
    project = make_project("")
    packages = project / "packages"
    packages.mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if entry.name in ("setuptools", "_distutils_hack", "pkg_resources"):
            (packages / entry.name).symlink_to(entry)
    command = [sys.executable, "-S", "setup.py"]
    result = run(command, cwd=project, env={"PYTHONPATH": str(packages)}, status=1)
    assert "Install paddlepaddle or paddlepaddle-gpu" in result.stderr


def test_a_compile_error_reaches_the_user_and_stops_the_build(make_project, tmp_path):
    sources = {f"{name}.cpp": "" for name in "bcdef"} | {"a.cpp": "int x = undeclared_name;"}
    project = make_project(setup_of(f"CppExtension('m', {list(sources)})"), sources)
    result = pip_install(project, tmp_path / "site", env={"MAX_JOBS": "1"}, status=1)
    assert "a.cpp:1:9: error:" in result.stderr
    assert "a.cpp failed to compile" in result.stderr
    assert list(project.rglob("*.o")) == []


@pytest.mark.parametrize(
    "extensions",
    [
        "CppExtension('m', ['a.cpp', 'b.cpp'])",
        "CppExtension('l', ['a.cpp']), CppExtension('m', ['b.cpp'])",
    ],
    ids=["of one extension", "of two"],
)
def test_sources_compile_side_by_side(make_project, tmp_path, extensions):
    # Each compile waits at a pipe until the other has arrived; one at a time would time out.
    os.mkfifo(tmp_path / "meeting")
    launcher = tmp_path / "launcher"
    launcher.write_text(
        '#!/bin/sh\nfolder="$(dirname "$0")"\ncase "$*" in\n'
        '  *"-c a.cpp"*) timeout 60 cp /dev/null "$folder/meeting" || exit;;\n'
        '  *"-c b.cpp"*) timeout 60 cat "$folder/meeting" || exit;;\n'
        'esac\nexec g++ "$@"\n'
    )
    launcher.chmod(0o755)
    files = {"a.cpp": "", "b.cpp": ""}
    project = make_project(setup_of(extensions), files)
    run_setup(project, CXX=str(launcher), MAX_JOBS="2")
    assert (project / f"m{SUFFIX}").exists()


def test_a_subclass_may_write_a_source_just_before_its_extension_is_built(make_project):
    script = """
class Build(BuildExtension):
    def build_extension(self, extension):
        with open('other.cpp', 'w') as file:
            file.write('int other() { return 4; }')
        super().build_extension(extension)
"""
    extension = (
        "CppExtension('m', ['module.cpp', 'other.cpp'], define_macros=[('VALUE', 'other()')])"
    )
    project = make_project(script + setup_of(extension, build="Build"))
    run_setup(project)
    assert evaluate(project, "from m import value as result") == 4


def test_an_optional_extension_may_fail_to_compile(make_project):
    extensions = "CppExtension('l', ['a.cpp'], optional=True), CppExtension('m', ['b.cpp'])"
    project = make_project(setup_of(extensions), {"a.cpp": "#error", "b.cpp": ""})
    assert "a.cpp failed to compile" in run_setup(project)
    assert [path.name for path in project.glob("*.so")] == [f"m{SUFFIX}"]


def test_only_what_changed_is_compiled_again(make_project):
    script = setup_of("CppExtension('m', ['module.cpp', 'other.cpp'], define_macros=[VALUE])")
    files = {"other.cpp": '#include "my value.h"', "my value.h": "int other() { return 1; }"}
    project = make_project("VALUE = ('VALUE', 'other()')\n" + script, files)

    def compiled(**env: str) -> list[str]:
        output = run_setup(project, **env)
        return [name for name in ("module.cpp", "other.cpp") if f"-c {name}" in output]

    assert compiled() == ["module.cpp", "other.cpp"]
    assert compiled() == []
    (project / "my value.h").write_text("int other() { return 2; }")
    assert compiled() == ["other.cpp"]
    assert evaluate(project, "from m import value as result") == 2
    assert compiled(CFLAGS="-O1") == ["module.cpp", "other.cpp"]


def test_options_and_subclasses_of_the_command(make_project):
    script = """
class Build(BuildExtension.with_options(no_python_abi_suffix=True, use_ninja=False)):
    def build_extensions(self):
        self.extensions[0].extra_compile_args.append('-DVALUE=(in_c(), 5)')
        super().build_extensions()
""" + setup_of("CppExtension('m', ['m.cpp', 'plain.c'])", build="Build")
    files = {"m.cpp": f'extern "C" void in_c();{MODULE}', "plain.c": "int class; void in_c() {}"}
    project = make_project(script, files)
    run_setup(project)
    assert [path.name for path in project.glob("*.so")] == ["m.so"]
    assert evaluate(project, "from m import value as result") == 5


def test_probes_answer_for_the_installed_paddle(make_project):
    script = """
import paddle
from torch.utils.cpp_extension import CUDA_HOME, ROCM_HOME
assert torch.backends.cuda.is_built() == paddle.is_compiled_with_cuda()
assert torch.cuda.is_available() == (paddle.device.cuda.device_count() > 0)
assert (torch.version.cuda is None) == (not paddle.is_compiled_with_cuda())
assert torch.version.hip is None and ROCM_HOME is None
assert paddle.sysconfig.get_include() in include_paths()
assert paddle.sysconfig.get_lib() in library_paths()
print(CUDA_HOME, [path for path in include_paths("cuda") if path not in include_paths()][0])
"""
    assert f"{cuda_home()} {cuda_home() / 'include'}" in run_setup(make_project(script))


def test_force_cuda_answers_as_a_machine_with_a_gpu(make_project):
    script = """
first = torch.cuda.get_device_properties(torch.cuda.current_device())
print(torch.has_cuda, torch.version.cuda, torch.cuda.device_count(), first.major, first.minor)
print(torch.cuda.get_arch_list(), torch._C._parallel_info())
print("flags:", torch._C._cuda_getArchFlags())
try:
    torch.xpu.get_device_name(0)
except RuntimeError as error:
    print(error)
"""
    project = make_project(script)
    nvcc = cuda_home() / "bin" / "nvcc"
    release = run([nvcc, "--version"]).stdout.partition("release ")[2].partition(",")[0]
    output = run_setup(project, FORCE_CUDA="1", TORCH_CUDA_ARCH_LIST="9.0a;8.6+PTX;9.0")
    assert f"True {release} 2 9 0\n['sm_86', 'sm_90'] ATen parallel backend: OpenMP" in output
    assert "flags: sm_86 sm_90\nthere is no such device" in output
    assert f"True {release} 1 7 5\n" in run_setup(project, FORCE_CUDA="1", TORCH_CUDA_ARCH_LIST="")
    assert "set FORCE_CUDA=1" in run_setup(project, status=1, FORCE_CUDA="0")


def test_the_folder_of_a_run_time_build_is_not_pytorchs(make_project, tmp_path):
    project = make_project("print(torch.utils.cpp_extension._get_build_directory('m', False))")
    folder = Path(run_setup(project, TORCH_EXTENSIONS_DIR=str(tmp_path)).strip())
    assert folder.is_dir()
    assert (folder.name, folder.parents[1]) == ("m", tmp_path)


def test_a_script_may_remove_one_of_nvccs_default_flags(make_project):
    script = "from torch.utils import cpp_extension\n"
    script += "cpp_extension.COMMON_NVCC_FLAGS.remove('-D__CUDA_NO_HALF_OPERATORS__')\n"
    project = make_project(script + setup_of("CUDAExtension('m', ['k.cu'])"), {"k.cu": ""})
    output = run_setup(project)
    assert "__CUDA_NO_HALF2_OPERATORS__" in output
    assert "__CUDA_NO_HALF_OPERATORS__" not in output


def test_a_star_import_overwrites_none_of_the_scripts_names(make_project):
    script = (
        "copy = CUDA_HOME = 'mine'\nfrom torch.utils.cpp_extension import *\nprint(copy, CUDA_HOME)"
    )
    assert run_setup(make_project(script)) == "mine mine\n"


def test_an_editable_install_builds_in_place(make_project, tmp_path):
    script = setup_of("CppExtension('m', ['module.cpp'], define_macros=[('VALUE', 3)])")
    settings = f"[build-system]\nrequires=[]\nbuild-backend='{BACKEND}'"
    project = make_project(script, {"pyproject.toml": settings})
    pip_install(project, tmp_path / "site", "--editable")
    code = (
        f"import site\nsite.addsitedir({str(tmp_path / 'site')!r})\nimport m\nresult = m.__file__"
    )
    assert evaluate(tmp_path, code) == str(project / f"m{SUFFIX}")


def test_a_prebuilt_wheel_is_not_fetched(make_project, tmp_path):
    wheel = tmp_path / "upstream.whl"
    wheel.write_text("built for PyTorch")
    script = f"""
import urllib.request
from setuptools.command.bdist_wheel import bdist_wheel

def fetch_wheel():
    try:
        urllib.request.urlretrieve({wheel.as_uri()!r}, "fetched.whl")
    except urllib.error.HTTPError:
        print("there is no wheel")

class Cached(bdist_wheel):
    def run(self):
        name = torch.version.cuda.split(".")[0] + ".whl"
        try:
            urllib.request.urlretrieve({wheel.as_uri()!r}, name)
        except urllib.error.HTTPError:
            super().run()

fetch_wheel()
setup(name="p", cmdclass={{"bdist_wheel": Cached}}, py_modules=[])
"""
    project = make_project(script)
    assert "there is no wheel" in run_setup(project, "bdist_wheel")
    assert [path.parent.name for path in project.rglob("*.whl")] == ["dist"]


def test_every_probe_that_the_converter_writes_exists(make_project):
    apis = [row["name"] for row in built_in_rows() if row["kind"] == "python_build" and row["to"]]
    run_setup(make_project("import torch.utils.cpp_extension\n" + "\n".join(apis)))


def test_the_version_compares_as_the_oracles_does(make_project):
    script = """
others = ['2.6.0', '2.11', '2.11.0', '2.12', '10.0', (2, 4), (2, 11), '2.1.0a0', 'parrots']
v = torch.__version__
print([(v < x, v <= x, v == x, v != x, v >= x, v > x) for x in others], v.split('+')[0])
"""
    # A local version such as +cu130 sorts after the plain one, so the oracle's is left off.
    oracle = (
        "import torch\ntorch.__version__ = type(torch.__version__)(torch.__version__.split('+')[0])"
    )
    assert run_setup(make_project(script)) == run([sys.executable, "-c", oracle + script]).stdout
