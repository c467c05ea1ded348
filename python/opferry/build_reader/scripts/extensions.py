"""The calls that declare something to compile: Extension and its kin, load() and setup()."""

import functools
import posixpath
import shlex
from collections.abc import Callable, Iterator
from typing import Any

from opferry.build_reader.assumptions import HOLE
from opferry.build_reader.scripts.file_access import FileAccess
from opferry.build_reader.scripts.pytorch import BUILD_MODULE, NVCC_DEFAULTS
from opferry.build_reader.scripts.values import Builtin, Record, Unknown, items_of, text_of
from opferry.build_reader.targets import Declaration, Target
from opferry.build_reader.tree import Tree

Place = tuple[str, int]  # A path and a line.

LOADERS = frozenset({"load", "_jit_compile"})
CONSTRUCTORS = frozenset({"CUDAExtension", "CppExtension", "Extension"})

_EXTENSION_PARAMETERS = [
    *("name", "sources", "include_dirs", "define_macros", "undef_macros", "library_dirs"),
    *("libraries", "runtime_library_dirs", "extra_objects", "extra_compile_args"),
    "extra_link_args",
]
_LOAD_PARAMETERS = [
    *("name", "sources", "extra_cflags", "extra_cuda_cflags", "extra_sycl_cflags"),
    *("extra_ldflags", "extra_include_paths", "build_directory", "verbose", "with_cuda"),
]
_PLAIN_EXTENSIONS = [
    "distutils.core.Extension",
    "distutils.extension.Extension",
    "pybind11.setup_helpers.Pybind11Extension",
    "setuptools.Extension",
    "setuptools.extension.Extension",
]
UNKNOWN_KEYWORDS = HOLE  # The keyword that a call has for `**unknown`.


class Extension(Record):
    def __init__(self, fields: dict[str, Any], place: Place, folder: str, cuda: bool) -> None:
        super().__init__(fields)
        self.place = place
        self.folder = folder
        self.cuda = cuda
        self.is_built = False  # By load(), so that nothing later can change it.
        self.is_uncalled = False


class Extensions:
    """They are kept as objects until the script ends, since it may go on to change them."""

    def __init__(self, tree: Tree, files: FileAccess, place: Callable[[], Place]) -> None:
        self.declared: list[Extension] = []
        self.setup: dict[str, Any] = {}  # The keywords of setup().
        self._tree = tree
        self._files = files
        self._place = place

    def functions(self) -> dict[str, Any]:
        plain = functools.partial(self._extension, False)
        functions: dict[str, Callable[..., Any]] = {
            **dict.fromkeys([*_PLAIN_EXTENSIONS, f"{BUILD_MODULE}.CppExtension"], plain),
            **dict.fromkeys([f"{BUILD_MODULE}.{name}" for name in LOADERS], self._load),
            **dict.fromkeys(["distutils.core.setup", "setuptools.setup"], self.setup.update),
            f"{BUILD_MODULE}.CUDAExtension": functools.partial(self._extension, True),
        }
        return {name: Builtin(function, tolerant=True) for name, function in functions.items()}

    def targets(self, nvcc_defaults: Any, is_finished: bool) -> Iterator[Target]:
        for extension in self.declared:
            target = self._declaration(extension, _words(nvcc_defaults)).resolve(self._tree)
            target = target if is_finished or extension.is_built else target.doubted()
            yield target._replace(is_uncalled=extension.is_uncalled)

    def _extension(self, cuda: bool, /, *arguments: Any, **keywords: Any) -> Extension:
        fields = _bind(_EXTENSION_PARAMETERS, arguments, keywords)
        for name in ("sources", "include_dirs"):  # Scripts go on to reuse these lists.
            fields[name] = items_of(fields[name])
        self.declared.append(Extension(fields, self._place(), self._files.folder, cuda))
        return self.declared[-1]

    def _load(self, /, *arguments: Any, **keywords: Any) -> Unknown:
        given = _bind(_LOAD_PARAMETERS, arguments, keywords)
        is_one = isinstance(given["sources"], str)
        sources = [given["sources"]] if is_one else items_of(given["sources"])
        fields = {
            "name": given["name"],
            "sources": sources,
            "include_dirs": items_of(given["extra_include_paths"]),
            "extra_compile_args": {
                "cxx": _shell_words(given["extra_cflags"]),
                "nvcc": _shell_words(given["extra_cuda_cflags"]),
            },
        }
        folder = self._folder_of_caller(_words(sources))
        self.declared.append(Extension(fields, self._place(), folder, given["with_cuda"] is True))
        self.declared[-1].is_built = True
        return Unknown()

    def _folder_of_caller(self, sources: list[str]) -> str:
        """load() is run from wherever its relative sources are found."""
        folder = self._files.folder
        while self._tree.contains(folder) and folder != "/":
            if any(self._tree.is_file(posixpath.join(folder, source)) for source in sources):
                return folder
            folder = posixpath.dirname(folder)
        return self._files.folder

    def _declaration(self, extension: Extension, nvcc_defaults: list[str]) -> Declaration:
        fields = extension.attributes
        folders = _words(fields["include_dirs"]) + _words(self.setup.get("include_dirs"))
        shared = [
            *map(_definition, items_of(fields.get("define_macros") or [])),
            *(f"-U{name}" for name in _words(fields.get("undef_macros"))),
            *(f"-I{folder or '.'}" for folder in folders),
        ]
        # A default that the script took out has to be undone; one that it put in is its own.
        removed = [flag for flag in NVCC_DEFAULTS if flag[1] == "D" and flag not in nvcc_defaults]
        changed = [f"-U{flag[2:]}" for flag in removed]
        changed += [flag for flag in nvcc_defaults if flag not in NVCC_DEFAULTS]
        extra = fields["extra_compile_args"]
        return Declaration(
            *extension.place,
            text_of(fields["name"]),
            extension.folder,
            _words(fields["sources"]),
            extension.cuda,
            shared + _flags_for("cxx", extra),
            shared + changed + _flags_for("nvcc", extra),
        )


def _bind(parameters: list[str], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    given = {**dict(zip(parameters, arguments, strict=False)), **keywords}
    missing: Callable[[], Any] = Unknown if UNKNOWN_KEYWORDS in keywords else list
    return given | {name: missing() for name in parameters if given.get(name) is None}


def _words(values: Any) -> list[str]:
    return [text_of(value) for value in items_of(values or [])]


def _shell_words(flags: Any) -> list[str]:
    """load() hands its flags to a shell, so one string may hold several."""
    try:
        return shlex.split(" ".join(_words(flags)))
    except ValueError:
        return [HOLE]


def _definition(macro: Any) -> str:
    match macro:
        case [name, None]:
            return f"-D{text_of(name)}"
        case [name, value]:
            return f"-D{text_of(name)}={text_of(value)}"
        case [name]:
            return f"-U{text_of(name)}"
    return HOLE


def _flags_for(compiler: str, extra: Any) -> list[str]:
    if not isinstance(extra, dict):
        return _words(extra)
    is_open = any(isinstance(key, Unknown) for key in extra)
    return _words(extra.get(compiler, [HOLE] if is_open else []))
