"""Whether a converted source compiles against Paddle."""

from dataclasses import dataclass
from pathlib import Path

from scoreboard.compiler import Compiler
from scoreboard.conversion import Converted


@dataclass(frozen=True)
class SourceFile:
    path: str
    compiles: bool
    reads: frozenset[str] = frozenset()  # Itself, and the project's headers that it includes.
    error: str = ""


def check_file(converted: Converted, path: str, paddle: Compiler, objects: bool) -> SourceFile:
    package, root = converted.package, converted.output
    flags = [*converted.flags(root), *package.define_flags(), "-DPADDLE_EXTENSION_NAME=scored"]
    if path.endswith(".cu"):
        verdict = paddle.cuda(root / path, [*flags, *package.nvcc], syntax_only=not objects)
    elif objects:
        verdict = paddle.plain_cxx(root / path, flags)
    else:
        verdict = paddle.cxx(root / path, flags, syntax_only=True)
    if verdict.ok:
        inside = (Path(each) for each in verdict.inputs if Path(each).is_relative_to(root))
        return SourceFile(path, True, frozenset(str(each.relative_to(root)) for each in inside))
    log = root.with_name("errors") / f"{path}.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(verdict.messages)
    return SourceFile(path, False, error=verdict.first_error.replace(f"{root}/", ""))
