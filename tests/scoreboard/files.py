"""Whether a converted source compiles against Paddle."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from scoreboard.compiler import Compiler, Verdict
from scoreboard.conversion import Converted


class State(Enum):
    COMPILES = "compiles"
    AWAITING = "awaits registration or autograd"  # Its reduced copy compiles.
    FAILS = "fails"


@dataclass(frozen=True)
class SourceFile:
    path: str
    state: State
    reads: frozenset[str] = frozenset()  # Itself, and the project's headers that it includes.
    error: str = ""


def check_file(converted: Converted, path: str, paddle: Compiler, objects: bool) -> SourceFile:
    def compile_in(root: Path) -> tuple[Verdict, frozenset[str]]:
        package = converted.package
        flags = [*converted.flags(root), *package.define_flags(), "-DPADDLE_EXTENSION_NAME=scored"]
        if path.endswith(".cu"):
            verdict = paddle.cuda(root / path, [*flags, *package.nvcc], syntax_only=not objects)
        elif objects:
            verdict = paddle.plain_cxx(root / path, flags)
        else:
            verdict = paddle.cxx(root / path, flags, syntax_only=True)
        inside = (Path(each) for each in verdict.inputs if Path(each).is_relative_to(root))
        return verdict, frozenset(str(each.relative_to(root)) for each in inside)

    verdict, reads = compile_in(converted.reduced)
    if verdict.ok:
        # A file that reads nothing that was reduced has just been compiled as it stands.
        if reads.isdisjoint(converted.awaiting_lines) or compile_in(converted.output)[0].ok:
            return SourceFile(path, State.COMPILES, reads)
        return SourceFile(path, State.AWAITING, reads)
    log = converted.output.with_name("errors") / f"{path}.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(verdict.messages)
    error = verdict.first_error.replace(f"{converted.reduced}/", "")
    return SourceFile(path, State.FAILS, error=error)
