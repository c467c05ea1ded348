"""The CPU code of each package that has any, and the calls that are compared."""

from corpus.proof.projects import PROJECTS
from scoreboard.calls import mmcv, qtorch, scatter, spline_conv, torchlpc
from scoreboard.results import CpuCode

CPU_CODE = {
    **{
        name: CpuCode(
            [project.cpu_sources], project.calls, project.module.split(".")[-1], flags=project.flags
        )
        for name, project in PROJECTS.items()
    },
    "mmcv": mmcv.CODE,
    "qtorch": qtorch.CODE,
    "torch-scatter": scatter.CODE,
    "torch-spline-conv": spline_conv.CODE,
    "torchlpc": torchlpc.CODE,
}
