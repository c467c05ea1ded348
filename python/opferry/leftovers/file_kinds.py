"""What kind of file a name or a first line announces, for the files that are not converted."""

import enum
import posixpath
import re

from opferry.text.patterns import deferred_pattern


class Kind(enum.Enum):
    PASSIVE = enum.auto()  # Prose, data, and what tools leave behind.
    PYTHON = enum.auto()  # Stubs, Cython, templates and scripts without a suffix.
    NOTEBOOK = enum.auto()
    BUILD = enum.auto()  # Of Make, Meson, Bazel and their like.
    COMMANDS = enum.auto()  # Shell scripts and container recipes.
    REQUIREMENTS = enum.auto()
    TOML = enum.auto()
    INI = enum.auto()
    YAML = enum.auto()
    LOCK = enum.auto()
    SOURCE = enum.auto()  # Any other text, which may be C++ or make some.


_TEMPLATE = deferred_pattern(r"(?<=.)\.(?:in|j2|jinja2?|tpl|tmpl|template|mako|mustache)$")
_PASSIVE_FOLDER = deferred_pattern(
    r"(?:^|/)(?:[^/]*\.(?:egg|dist)-info|\.ipynb_checkpoints|cmakefiles|node_modules|licenses"
    r"|issue_template|__pycache__)/"
)
# The first that matches the whole of a name in lower case.
_NAMES = [
    (Kind.BUILD, r"(?:gnu)?makefile(?:\..*)?|.*\.(?:mk|mak|cmake|bazel|bzl|build|gn|gyp|pro|nix)"),
    (Kind.BUILD, r"cmakelists\.txt|meson_options\.txt|build|workspace|buck|xmake\.lua|scons\w+"),
    (Kind.COMMANDS, r"(?:.*\.)?(?:docker|container)file(?:[._-].*)?|jenkinsfile|justfile"),
    (Kind.COMMANDS, r".*\.(?:sh|bash|zsh|bat|cmd|ps1|slurm|sbatch|def)"),
    (Kind.PYTHON, r".*\.(?:py|pyi|pyw|pyx|pxd|pxi|ipy)"),
    (Kind.NOTEBOOK, r".*\.ipynb"),
    (Kind.TOML, r".*\.toml|pipfile"),
    (Kind.INI, r"setup\.cfg|tox\.ini"),
    (Kind.PASSIVE, r"\.opferry\.yaml"),
    (Kind.YAML, r".*\.ya?ml"),
    (Kind.LOCK, r".*\.lock"),
    (
        Kind.PASSIVE,
        r".*\.(?:md|mdx|markdown|rst|txt|text|adoc|org|tex|bib|cff|html?|css|js|svg|xml|pot?|rtf"
        r"|json[lc]?|csv|tsv|log|out|dat|ini|cfg|pdf|ninja|d|prototxt|pbtxt|orig|rej|bak)"
        r"|(?:readme|licen[cs]e|copying|notice|authors|change(?:s|log)|history|news|contribut"
        r"|pkg-info|manifest|doxyfile|\.git)[^/]*",
    ),
]
_REQUIREMENTS = deferred_pattern(r"(?:requirements|constraints)[^/]*(?:/.*)?\.(?:txt|in|pip)$")


def is_template(path: str) -> bool:
    return _TEMPLATE.search(path) is not None


def kind_by_name(path: str) -> Kind:
    path = path.lower()
    if _PASSIVE_FOLDER.search(path):
        return Kind.PASSIVE
    if _REQUIREMENTS.search(path):
        return Kind.REQUIREMENTS
    name = _TEMPLATE.sub("", posixpath.basename(path))
    return next((kind for kind, names in _NAMES if re.fullmatch(names, name)), Kind.SOURCE)


def kind_by_first_line(text: str) -> Kind:
    """For a file whose name says nothing."""
    if not text.startswith("#!"):
        return Kind.SOURCE
    return Kind.PYTHON if re.match(r".*\bi?python", text) else Kind.COMMANDS
