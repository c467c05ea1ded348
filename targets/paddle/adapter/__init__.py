"""What the Python engine has to know about Paddle, and its way to PaConvert."""

import re

from opferry.engine.target import Converter, Target
from opferry.text.findings import caveat

from . import questions
from .delegate import PaConvertDelegate

_SAME_MODULES = ["torch", "torch.nn", "torch.nn.functional", "torch.nn.init", "torch.distributed"]
# What makes tensors or parameters from nothing.
_ALLOCATING = re.compile(
    r"torch\.(logspace|range|normal|\w+_window|tri[lu]_indices|scalar_tensor|nn\.(Linear|Bilinear"
    r"|Conv\w+|\w+Norm\w*|Embedding\w*|PReLU|MultiheadAttention|Transformer\w*|RNN\w*|LSTM\w*|GRU\w*))"
)
_ON_CURRENT_DEVICE = caveat(
    "on Paddle's GPU build, this and the file's other layers start on the current GPU, not the CPU",
    "pass a device, or move the result",
)


def adapt(target: Target) -> Target:
    return target._replace(
        title="Paddle",
        same_modules=frozenset(_SAME_MODULES),
        foreign_members=frozenset(["cuda", "cuda_stream", "record_stream"]),
        first_allocation=(_ALLOCATING, _ON_CURRENT_DEVICE),
        converter=Converter(
            "PaConvert",
            questions.VERSION,
            "pip install 'opferry[paconvert]'",
            questions.load,
            PaConvertDelegate,
        ),
    )
