"""Whatever part of the runtime a port gets, it lacks nothing. Clang and Python are the judges."""

import ast
import functools
import json
import re
import sys
from collections import defaultdict

import pytest

from support import BUILD, ROOT, paddle_framework, run
from support.paths import cuda_home
from support.targets import TARGETS, runtime_roots

UMBRELLAS = ["opferry/tensor.h", "opferry/cuda.h", "opferry/ops.h"]
CPP = (".h", ".cuh", ".cu", ".cpp")

# One interpreter imports each bundle in its turn, since Paddle takes seconds to load.
IMPORT_EACH = """
import importlib, json, sys, types, importlib.util

class Finder:
    def find_spec(self, name, path, target=None):
        if name.startswith("opferry_runtime."):
            stem = name.partition(".")[2].replace(".", "/")
            for file in {f"{stem}.py", f"{stem}/__init__.py"} & set(bundle):
                return importlib.util.spec_from_file_location(name, paths[file])
            raise ModuleNotFoundError(f"{first} needs {name}", name=name)

paths, bundles = json.load(sys.stdin)
sys.meta_path.insert(0, Finder())
for first, bundle in bundles.items():
    for name in [each for each in sys.modules if each.startswith("opferry_runtime")]:
        del sys.modules[name]
    package = sys.modules["opferry_runtime"] = types.ModuleType("opferry_runtime")
    package.__path__ = []
    importlib.import_module(f"opferry_runtime.{first}")
"""


@functools.cache
def files_of(target):
    return {
        path.relative_to(layer).as_posix(): path
        for layer in runtime_roots(target)
        for path in layer.rglob("*")
        if path.suffix in (*CPP, ".py")
    }


@functools.cache
def text_of(name, target="paddle"):
    return files_of(target)[name].read_text()


def bundles(requests, target="paddle"):
    """For each `FILE [CODE]`, the files that a port gets."""
    program = BUILD / "bin" / "opferry_list_bundles"
    lines = run([program, target, ROOT], stdin="\n".join(requests)).stdout.splitlines()
    return {request: set(line.split()) for request, line in zip(requests, lines, strict=True)}


@functools.cache
def includes_of(name, target="paddle"):
    """Those that must be there, and those that are taken if they are."""
    text = text_of(name, target)
    optional = set(re.findall(r'__has_include\("(.*)"\)', text))
    return set(re.findall(r'# *include ["<](opferry/.*)[">]', text)) - optional, optional


def seen_from(name, bundle, target="paddle"):
    found, pending = set(), {name}
    while pending:
        found |= pending
        included = (header for each in pending for header in set.union(*includes_of(each, target)))
        pending = set(included).intersection(bundle) - found
    return found


@functools.cache
def imports_of(name, target):
    """The modules that it may import at any time, or that a header has Python import."""
    text = text_of(name, target)
    stems = re.findall(r"opferry_runtime\.(\w+)", text)
    for node in ast.walk(ast.parse(text if name.endswith(".py") else "")):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = [*name.split("/")[: -node.level], *filter(None, [node.module])]
            base = "/".join(source).replace(".", "/")
            stems += [base, *(f"{base}/{each.name}".lstrip("/") for each in node.names)]
    names = {f"{stem}{suffix}" for stem in stems for suffix in (".py", "/__init__.py")}
    return names & files_of(target).keys()


def modules_of(target):
    tops = {name.partition("/")[0] for name in files_of(target) if name.endswith(".py")}
    return sorted(top.removesuffix(".py") for top in tops)


class Declarations:
    """What Clang finds at namespace scope, in the headers that the umbrellas can include."""

    def __init__(self, dump):
        self.homes = defaultdict(set)  # By a name such as `indexing::Slice`.
        self.functions = set()
        self._file = None
        self._names = {str(path): name for name, path in files_of("paddle").items()}
        for tree in json.loads("[" + dump.replace("\n}\n{", "\n},\n{") + "]"):
            self._read(tree, [] if tree.get("name") == "opferry" else None)
        for header in set().union(*(seen_from(each, files_of("paddle")) for each in UMBRELLAS)):
            defined, undefined = (
                set(re.findall(rf"# *{word} (\w+)", text_of(header)))
                for word in ("define", "undef")
            )
            for macro in defined - undefined:
                self.homes[macro].add(header)

    def _follow(self, value):
        """The dump names a file only where it differs from the one before."""
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if key == "file":
                self._file = inner
            elif key != "includedFrom" and isinstance(inner, (dict, list)):
                self._follow(inner)

    def _read(self, node, scope):
        self._follow(node.get("loc", {}))
        home, kind = self._names.get(self._file), node["kind"]
        if scope is not None and kind == "NamespaceDecl":
            self._follow(node["range"])
            is_named = node["name"] != "opferry" and not node.get("isInline")
            for inner in node.get("inner", []):
                self._read(inner, [*scope, node["name"]] if is_named else scope)
            return
        is_member = "parentDeclContextId" in node or node.get("isImplicit")
        if scope is not None and home and "name" in node and not is_member:
            is_plain_enum = kind == "EnumDecl" and "scopedEnumTag" not in node
            for each in [node, *(node["inner"] if is_plain_enum else [])]:
                name = "::".join([*scope, each["name"]])
                self.homes[name].add(home)
                if kind.startswith("Function"):
                    self.functions.add(name)
        self._follow([value for key, value in node.items() if key != "loc"])


@pytest.fixture(scope="module")
def declarations():
    command = [
        *("clang++-22", "-std=c++17", "-fsyntax-only", "-xc++", "-"),
        *(f"-I{root}" for root in runtime_roots()),
        *(*paddle_framework().compile_flags, f"-isystem{cuda_home()}/include"),
        *("-Xclang", "-skip-function-bodies"),
        *("-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=opferry"),
    ]
    source = "".join(f'#include "{each}"\n' for each in UMBRELLAS)
    return Declarations(run(command, stdin=source).stdout)


@pytest.mark.parametrize("target", TARGETS)
def test_a_bundle_has_all_that_its_files_may_include_or_import(target):
    requests = [name for name in files_of(target) if name.endswith(CPP)]
    requests += [f"{module}.py" for module in modules_of(target)]
    for request, bundle in bundles(requests, target).items():
        assert bundle, request
        for name in bundle & files_of(target).keys():
            required = includes_of(name, target)[0] if name.endswith(CPP) else set()
            assert required | imports_of(name, target) <= bundle, (request, name)


def test_each_module_imports_with_only_its_own_bundle():
    found = bundles([f"{module}.py" for module in modules_of("paddle")])
    given = {request.removesuffix(".py"): sorted(bundle) for request, bundle in found.items()}
    paths = {name: str(path) for name, path in files_of("paddle").items()}
    run([sys.executable, "-c", IMPORT_EACH], stdin=json.dumps([paths, given]))


def test_every_header_with_optional_parts_is_checked():
    for target in TARGETS:
        headers = [name for name in files_of(target) if name.endswith(CPP)]
        assert {name for name in headers if includes_of(name, target)[1]} <= set(UMBRELLAS)


@pytest.mark.parametrize("umbrella", UMBRELLAS)
def test_each_name_brings_every_part_that_declares_it(declarations, umbrella):
    whole = seen_from(umbrella, files_of("paddle"))
    optional = whole - seen_from(umbrella, bundles([umbrella])[umbrella])
    wanted = {
        f"{umbrella} {name if name.isupper() else f'opferry::{name}'}": homes & whole
        for name, homes in declarations.homes.items()
        if homes & optional and not name.startswith(("detail::", "OPFERRY_DETAIL_"))
    }
    assert len(wanted) > 40
    found = bundles(list(wanted))
    assert [each for each in wanted if wanted[each] - seen_from(umbrella, found[each])] == []


@pytest.mark.parametrize("target", TARGETS)
def test_the_runtime_includes_the_optional_parts_that_it_uses(declarations, target):
    """A compiler would not see a use in a macro, or under an #if that is off."""
    names = [name for name in files_of(target) if name.endswith(CPP)]
    missing = []
    for name, bundle in bundles(names, target).items():
        code = re.sub(r'//.*|"(?:\\.|[^"\\])*"', "", text_of(name, target))
        unseen = seen_from(name, files_of(target), target) - seen_from(name, bundle, target)
        for declared, homes in declarations.homes.items():
            *scope, word = declared.split("::")
            if homes & unseen and word in code:
                ending = r"[(<]" if declared in declarations.functions else r"\b"
                prefix = "|".join(["opferry", *scope])
                if re.search(rf"\b({prefix})::{word}\b|(?<![\w.>:]){word}{ending}", code):
                    missing.append((name, declared))
    assert missing == []


@pytest.mark.parametrize(
    ("code", "is_needed"),
    [
        ("return opferry::dot(a, b);", True),
        ("using namespace opferry; auto f() { return dot(a, b); }", True),
        ("using namespace opferry; APPLY(dot, a, b);", True),
        ("float dot = opferry::item<float>(opferry::dot(a, b));", True),
        ("#define CALL(kind) opferry::add##kind(a, b)", True),
        ("float dot = 0; use(dot, a.dot(b), std::dot(a));", False),
        ("scalar_t dot(scalar_t a); auto x = Cosine<float>::dot(a);", False),
    ],
)
def test_a_namesake_brings_no_part(code, is_needed):
    [bundle] = bundles([f"opferry/ops.h {code}"]).values()
    assert ("opferry/ops/matmul.h" in bundle) == is_needed
