"""What the Python engine has to know about Paddle, and its way to PaConvert."""

from pathlib import Path

from opferry import RUNTIME
from opferry.engine.proofs import Proofs
from opferry.engine.target import Converter, Target

from . import questions
from .delegate import PaConvertDelegate

_FORMER_MODULES = ["nn", "nn.functional", "nn.init", "distributed"]
_TABLE = Path(__file__).with_name("proofs.tsv")


def adapt(target: Target) -> Target:
    return target._replace(
        title="Paddle",
        former_modules={f"paddle.{name}": f"torch.{name}" for name in _FORMER_MODULES},
        foreign_members=frozenset(["cuda", "cuda_stream", "record_stream"]),
        placeholder=f"{RUNTIME}.unsupported",
        proofs=Proofs(_TABLE.read_text("utf-8")) if _TABLE.exists() else None,
        converter=Converter(
            "PaConvert",
            questions.VERSION,
            "pip install 'opferry[paconvert]'",
            questions.is_installed,
            PaConvertDelegate,
        ),
    )
