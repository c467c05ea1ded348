"""What the build reader finds in setup.py and in calls of load()."""

import codecs
import json
import sys
import textwrap

import pytest

from opferry.build_reader.__main__ import main
from opferry.build_reader.scripts.pytorch import NVCC_DEFAULTS
from support import run, runtime_roots
from support.paths import ROOT

HEAD = """
import copy, functools, glob, itertools, os, platform, re, subprocess, sys
from pathlib import Path
import torch
from setuptools import setup
from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CppExtension, CUDAExtension, load
"""


@pytest.fixture
def read_setup(read_project):
    def read(script, *sources, files=None, **options):
        files = {"setup.py": HEAD + textwrap.dedent(script), **(files or {})}
        return read_project(files, "a.cpp", "k.cu", *sources, **options)

    return read


@pytest.fixture
def target_of(read_setup):
    """The one target of a script that leaves its flags in `flags`."""

    def read(script, **options):
        declaration = "\nCppExtension('m', ['a.cpp'], extra_compile_args=flags)"
        (target,) = read_setup("flags = []\n" + textwrap.dedent(script) + declaration, **options)[
            "targets"
        ]
        return target

    return read


def test_the_program_is_answered_in_files(tmp_path):
    (tmp_path / "a.cpp").touch()
    (tmp_path / "setup.py").write_text(HEAD + "CppExtension('p._C', ['a.cpp'], ['inc'])")
    request, response = tmp_path / "request.json", tmp_path / "response.json"
    request.write_text(json.dumps({"root": str(tmp_path), "files": ["setup.py"]}))
    run(
        [sys.executable, "-S", "-m", "opferry.build_reader", request, response], cwd=ROOT / "python"
    )
    target = {"file": "setup.py", "line": 7, "name": "p._C", "sources": ["a.cpp"], "cuda": False}
    target |= {"cxx": [f"-I{tmp_path}/inc"], "nvcc": []}
    target |= {"all_sources_known": True, "all_flags_known": True}
    expected = {"targets": [target], "read": [".", "setup.py"], "problems": []}
    assert json.loads(response.read_text()) == expected


def test_a_folder_above_a_linked_root_is_the_one_that_the_build_means(tmp_path):
    (tmp_path / "repo/ext").mkdir(parents=True)
    (tmp_path / "repo/ext/setup.py").write_text(HEAD + "CppExtension('m', [], ['../common'])")
    (tmp_path / "link").symlink_to("repo/ext")
    request, response = tmp_path / "request.json", tmp_path / "response.json"
    request.write_text(json.dumps({"root": str(tmp_path / "link"), "files": ["setup.py"]}))
    main([str(request), str(response)])
    assert json.loads(response.read_text())["targets"][0]["cxx"] == [f"-I{tmp_path}/repo/common"]


def test_an_unknown_value_gives_way_to_the_default_in_the_code(target_of):
    header = {"types.h": "#ifndef DTYPE\n#  define DTYPE float\n#endif\n#define N_MAX 4\n"}
    assert target_of("flags = [f'-DDTYPE={x()}', f'-DN={x()}']", files=header)["cxx"] == ["-DN=1"]


def test_load_is_followed_through_partial(read_project):
    script = HEAD + "jit = functools.partial(load, extra_cflags=['-DA'])\njit('m', ['a.cpp'])"
    (target,) = read_project({"ops.py": script}, "a.cpp")["targets"]
    assert (target["sources"], target["cxx"]) == (["a.cpp"], ["-DA"])


def test_flags_are_in_the_order_of_the_build_and_paths_are_absolute(read_setup):
    (target,) = read_setup("""
        nvcc = ['-I', 'x', '-isystem=y', '-include', 'z.h', '--options-file=o.rsp', '@p.rsp',
                '-D', 'E=a b', '-Xcompiler', '-Iw', '-I' + CUDA_HOME + '/include']
        includes = ['inc', Path('/opt/eigen'), *torch.utils.cpp_extension.include_paths()]
        setup(include_dirs=['all'], ext_modules=[CUDAExtension(
            'm', ['a.cpp', 'k.cu'], include_dirs=includes, undef_macros=['C'],
            define_macros=[('A', None), ('B', 2)],
            extra_compile_args={'cxx': ['-O2'], 'nvcc': nvcc})])
    """)["targets"]
    shared = ["-DA", "-DB=2", "-UC", "-I./inc", "-I/opt/eigen", "-I./all"]
    assert target["cxx"] == [*shared, "-O2"]
    assert target["nvcc"] == [
        *shared,
        *("-I./x", "-isystem", "./y", "-include", "z.h", "--options-file", "./o.rsp"),
        *("@./p.rsp", "-DE=a b", "-Xcompiler", "-Iw"),
    ]
    assert target["all_flags_known"]


# Leaves words in `flags`, with most of the language and the library that the reader knows.
LANGUAGE = r"""
import copy, functools, glob, itertools, os, os.path as osp, re, sys
from dataclasses import dataclass
from pathlib import Path
from tools.options import Options, LEVEL
from tools import options as module

flags = []
def note(*values, sep='_'):
    flags.append('-DN' + sep.join(str(value) for value in values).replace(' ', ''))

note(f'{LEVEL:03d}{"x"!r}', '%s-%02d%%' % ('a', 7), '%(k)s' % {'k': 1}, '{}{n}'.format(1, n=2))
first, *middle, last = 'a.b.c.d'.split('.')
note(first, middle, last, 'abc'[::-1], 7 // 2, -2 ** 3, 1 < 2 <= 2, 0 or 'x', 1 and 0, sep='+')
table = {'a': [1]}
alias = table['a']
alias += [2]
table.setdefault('b', []).extend(n * n for n in range(4) if n % 2)
table.update(c=copy.deepcopy(table['a']))
del table['a'][0]
note({**table, 'd': sorted({3, 1}, reverse=True)}, {k: len(v) for k, v in table.items()})
for index, (kind, size) in enumerate(itertools.product(['f', 'h'], (1, 2)), 1):
    if size == 1:
        continue
    note(index, kind)
else:
    note('done')
count = 0
while True:
    if (count := count + 1) > 2:
        break
def counter():
    total = 0
    def add(step=1):
        nonlocal total
        global count
        total, count = total + step, count + 1
        return total
    return add
add = counter()
note(add(), functools.partial(add, step=5)(), count, list(map(lambda x: x + 1, [1])), any([0, 2]))
def pairs():
    yield 1
    yield from (2, 3)
note(list(zip(pairs(), 'abc')), max(['bb', 'c'], key=len), isinstance('a', (list, str)))
class Debug(Options):
    def words(self):
        return [*super().words(), self.kind()]
    @classmethod
    def kind(cls):
        return cls.prefix
@dataclass
class Point:
    x: int
    y: int = 4
note(Debug('g').words(), Debug('h').loud, Point(1).y, getattr(Point(2), 'z', 'none'), module.LEVEL)
for action in (lambda: os.environ['OPFERRY_UNSET'], lambda: int('x'), lambda: open('absent')):
    try:
        action()
    except KeyError:
        note('key')
    except (OSError, ValueError):
        note('other')
    finally:
        note('end')
match sys.platform:
    case 'win32' | 'darwin':
        note('no')
    case other:
        note(other)
here = Path(__file__).resolve().parent
note(sorted(glob.glob('src/**/*.cu', recursive=True)), sorted(glob.glob('./src/*')))
note(sorted(str(p.relative_to(here).with_suffix('.o')) for p in (here / 'src').rglob('*.cu')))
found = []
for folder, folders, names in os.walk('src'):
    folders[:] = [name for name in folders if name != 'hip']
    found += [osp.join(folder, name) for name in names]
note(sorted(found), sorted(os.listdir('src')), osp.isdir('src'), osp.exists('src/no'))
namespace = {}
with open(here / 'tools' / 'options.py') as file:
    text = file.read()
exec(text, namespace)
note(namespace['LEVEL'], re.search(r'LEVEL = (\d)', text).group(1), __name__)
"""
OPTIONS = """
LEVEL = 3
class Options:
    prefix = 'o'
    def __init__(self, name):
        self.name = name
    def words(self):
        return [self.prefix + self.name]
    @property
    def loud(self):
        return self.name.upper()
"""


def test_the_language_means_what_it_does_in_python(read_project, project_root):
    script = LANGUAGE + "print(*flags)\nfrom setuptools import Extension\n"
    script += "Extension('m', [], extra_compile_args=flags)"
    sources = ["src/a.cu", "src/.b.cu", "src/deep/c.cu", "src/hip/d.cu"]
    response = read_project({"setup.py": script, "tools/options.py": OPTIONS}, *sources)
    expected = run([sys.executable, "setup.py"], cwd=project_root).stdout.split()
    (target,) = response["targets"]
    assert target["cxx"] == expected
    assert target["all_flags_known"]
    assert {"src", "src/deep", "src/no", "tools/options.py"} <= set(response["read"])


MACHINE = """
from packaging.version import Version, parse
from torch.utils.cpp_extension import ROCM_HOME
banner = subprocess.check_output([CUDA_HOME + '/bin/nvcc', '-V']).decode().split()
try:
    import torch_npu
    has_npu = True
except ImportError:
    has_npu = False
facts = [
    torch.cuda.is_available() and CUDA_HOME is not None and torch.has_cuda,
    not (torch.version.hip or ROCM_HOME or has_npu or hasattr(torch, 'musa')),
    not torch.backends.mps.is_available(),
    'backend: OpenMP' in torch.__config__.parallel_info(),
    torch.__version__ >= '2.6' and parse(torch.__version__) < Version('2.12'),
    parse(banner[banner.index('release') + 1].rstrip(',')).major == 13,
    torch.version.cuda.startswith('13') and torch.cuda.get_device_capability() >= (8, 0),
    platform.system() == 'Linux' and os.name == 'posix' and platform.machine() == 'x86_64',
    os.getenv('DEBUG', '0') == '0' and 'PATH' not in os.environ and '--fast' not in sys.argv,
]
flags = [f'-DF{index}' for index, fact in enumerate(facts) if fact]
"""


def test_conditions_are_decided_for_linux_with_cuda(target_of):
    target = target_of(MACHINE)
    assert (target["cxx"], target["all_flags_known"]) == ([f"-DF{n}" for n in range(9)], True)


def test_a_port_reads_as_its_original(read_setup, read_project, convert_files):
    script = MACHINE + "setup(ext_modules=[CUDAExtension('m', ['k.cu'], extra_compile_args=flags)])"
    (before,) = read_setup(script)["targets"]
    port = convert_files({"setup.py": HEAD + script}).changed
    assert b"import torch\n" not in port["setup.py"]
    (after,) = read_project(port)["targets"]
    assert {**after, "line": 0} == {**before, "line": 0}


def test_an_unknown_condition_gives_both_arms_but_no_macro_of_one(read_setup):
    (target,) = read_setup("""
        import probe
        sources, flags = [], ['-DBOTH']
        if probe.is_fast():
            sources.append('k.cu')
            flags += ['-DFAST', '-Ifast']
        else:
            sources.append('a.cpp')
            flags += ['-USLOW', '-Islow']
        CppExtension('m', sources, extra_compile_args=flags)
    """)["targets"]
    assert (target["sources"], target["all_sources_known"]) == (["k.cu", "a.cpp"], True)
    assert (target["cxx"], target["all_flags_known"]) == (["-DBOTH", "-I./fast", "-I./slow"], False)


@pytest.mark.parametrize(
    ("script", "flags", "is_known"),
    [
        (
            "if x():\n raise OSError\nelif y():\n sys.exit(1)\nelse:\n flags = ['-DA']",
            ["-DA"],
            True,
        ),
        ("if x():\n print('hello')\nflags = ['-DA']", ["-DA"], True),
        ("a = x()\nif a: flags = ['-DA']\nif not a: flags = ['-DA']", ["-DA"], True),
        ("try:\n import cv2\n flags = ['-DA']\nexcept ImportError:\n pass", [], False),
        ("for each in x():\n flags.append('-DA')", [], False),
        ("while x():\n flags.append('-DA')", [], False),
        ("flags = ['-DA', *x(), '-gencode', x(), '-I' + x(), '-DB']", ["-DA", "-DB"], False),
        ("flags = [f'-DA={x()}', '-DB=\"%s\"' % x(), f'-D{x()}']", ["-DA=1", '-DB="1"'], False),
        ("flags = x() + ['-DA']", ["-DA"], False),
        ("flags = {**x()}", [], False),
        ("flags = ['-I' + os.environ['CONDA_PREFIX']]", [], False),
    ],
)
def test_what_is_unknown_is_left_out(target_of, script, flags, is_known):
    target = target_of(script)
    assert (target["cxx"], target["all_flags_known"]) == (flags, is_known)


def test_a_build_that_would_stop_is_still_read(read_setup):
    response = read_setup("""
        if not os.path.exists('cutlass/include'):
            raise RuntimeError('run git submodule update')
        CppExtension('m', ['a.cpp', 'cutlass/b.cpp'])
    """)
    (target,) = response["targets"]
    assert (target["sources"], target["all_sources_known"]) == (["a.cpp"], False)
    message = "the build would stop here with RuntimeError"
    assert response["problems"] == [{"file": "setup.py", "line": 9, "message": message}]
    assert {"cutlass/include", "cutlass/b.cpp"} <= set(response["read"])


def test_extensions_behind_options_count_only_if_there_is_no_other(read_setup):
    script = (
        "if '--a' in sys.argv: CppExtension('a', [])\nif os.getenv('B'): CppExtension('b', [])\n"
    )
    assert [target["name"] for target in read_setup(script)["targets"]] == ["a", "b"]
    assert [t["name"] for t in read_setup(script + "CppExtension('c', [])")["targets"]] == ["c"]


def test_later_changes_to_an_extension_count(read_setup):
    (target,) = read_setup("""
        from setuptools import Extension
        class Mine(Extension):
            def __init__(self, name):
                super().__init__(name, sources=['a.cpp'])
        class Build(BuildExtension):
            def build_extensions(self):
                for each in self.extensions:
                    each.sources.append('k.cu')
                    if self.compiler.compiler_type == 'unix':
                        each.define_macros = [('UNIX', 1)]
        torch.utils.cpp_extension.COMMON_NVCC_FLAGS.remove('-D__CUDA_NO_HALF_OPERATORS__')
        setup(ext_modules=[Mine('m')], cmdclass={'build_ext': Build})
    """)["targets"]
    assert target["sources"] == ["a.cpp", "k.cu"]
    assert target["nvcc"] == ["-DUNIX=1", "-U__CUDA_NO_HALF_OPERATORS__"]


def test_the_default_flags_are_the_runtimes():
    commands = next(path for root in runtime_roots() for path in root.glob("_commands.py"))
    listed = commands.read_text().partition("NVCC_DEFAULTS = [")[2].partition("]")[0]
    assert tuple(listed.replace('"', "").replace(",", "").split()) == NVCC_DEFAULTS


@pytest.mark.parametrize(
    "body",
    [
        "CALL",
        "def build():\n    return CALL",
        "class Op:\n    def __init__(self):\n        self.n = 64\n"
        "    def go(self):\n        N = self.n; CALL",
        "def inner(N):\n    CALL\ndef outer():\n    inner(64)",
        "def build(N=64):\n    def nested():\n        CALL",
        "try:\n    import compiled_op\nexcept ImportError:\n    CALL",
        "try:\n    torch.ops.op.forward\nexcept AttributeError:\n    CALL",
        "if os.environ.get('JIT') == '1':\n    CALL",
        "CALL\nwhile True:\n    train()",
    ],
)
def test_a_call_of_load_is_found_wherever_it_is(read_project, body):
    call = "jit('op', 'pkg/k.cu', extra_cuda_cflags=[f'-DN={N} -O3'], extra_include_paths=['inc'])"
    head = "import os, torch\nfrom torch.utils.cpp_extension import load as jit\nN = 64\n"
    response = read_project({"pkg/op.py": head + body.replace("CALL", call)}, "pkg/k.cu")
    (target,) = response["targets"]
    assert (target["sources"], target["cuda"]) == (["pkg/k.cu"], True)
    assert (target["nvcc"], target["all_flags_known"]) == (["-I./inc", "-DN=64", "-O3"], True)
    assert response["problems"] == []


@pytest.mark.parametrize(
    "importing",
    [
        "sys.path.append('tools')\nimport helper",
        "import importlib.util as u\nspec = u.spec_from_file_location('h', 'tools/helper.py')\n"
        "helper = u.module_from_spec(spec)\nspec.loader.exec_module(helper)",
    ],
)
def test_a_helper_is_read_with_the_arguments_of_its_caller(read_setup, importing):
    helper = HEAD + "def make(sources):\n    return CppExtension('m', sources)"
    response = read_setup(f"{importing}\nhelper.make(['a.cpp'])", files={"tools/helper.py": helper})
    assert [(t["file"], t["sources"]) for t in response["targets"]] == [
        ("tools/helper.py", ["a.cpp"])
    ]


def test_a_script_as_windows_saves_it(read_project):
    script = (HEAD + "CppExtension('é', [], define_macros=[('A', 1)])\n").replace("\n", "\r\n")
    (target,) = read_project({"setup.py": codecs.BOM_UTF8 + script.encode()})["targets"]
    assert (target["name"], target["line"], target["cxx"]) == ("é", 7, ["-DA=1"])


def test_nothing_is_run_or_written_and_nothing_outside_is_read(target_of, project_root, tmp_path):
    (tmp_path / "outside.txt").write_text("-DOUTSIDE")
    project_root.mkdir()
    (project_root / "link.txt").symlink_to(tmp_path / "outside.txt")
    target = target_of(f"""
        made = {str(project_root / "made")!r}
        open(made, 'w').write('x'); Path(made).write_text('x'); os.makedirs(made)
        os.system(f'touch "{{made}}"'); subprocess.run(['touch', made]); os.remove('a.cpp')
        flags = [open('../outside.txt').read(), open('link.txt').read(), *glob.glob('../*')]
        flags += ['{{0.__class__}}'.format(1), ''.__class__.__name__]
    """)
    assert (target["cxx"], target["all_flags_known"]) == ([], False)
    assert {path.name for path in project_root.iterdir()} == {
        "a.cpp",
        "k.cu",
        "link.txt",
        "setup.py",
    }


@pytest.mark.parametrize(
    "script",
    [
        "while True: pass",
        "def f(): return [f(), f()]\nf()",
        "x = [0]\nwhile True: x += x",
        "x = 'a' * 10**12, 9**9**9, '%999999999999d' % 1, f'{1:999999999999}', list(range(10**12))",
    ],
)
def test_a_script_cannot_run_without_end(read_setup, script):
    response = read_setup("CppExtension('m', ['a.cpp'])\n" + script)
    assert [target["sources"] for target in response["targets"]] == [["a.cpp"]]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("print 'old'", "it cannot be read: Missing parentheses"),
        ("re.match('(a*)*b', 'a' * 99)", "it was not finished in 1 s"),
    ],
)
def test_one_bad_file_does_not_lose_the_others(read_setup, script, message):
    files = {"other/setup.py": HEAD + "CppExtension('m', [])"}
    response = read_setup(script, files=files, seconds=1)
    (problem,) = response["problems"]
    assert problem["file"] == "setup.py"
    assert problem["message"].startswith(message)
    assert [target["file"] for target in response["targets"]] == ["other/setup.py"]
