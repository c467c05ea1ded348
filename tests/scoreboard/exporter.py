"""`python -m scoreboard.exporter PACKAGE SITE FOLDER`: writes each model's problem, or ""."""

import json
import sys
import traceback
from pathlib import Path

from scoreboard.models import MODELS
from support.exporting import check_export


def main(package: str, site: str, folder: str) -> None:
    problems = {}
    for model in MODELS[package]:
        try:
            check_export(model(), Path(site), Path(folder))
        except Exception as error:
            traceback.print_exc()
            problems[model.__name__] = " ".join(str(error).split())[-300:] or repr(error)
        else:
            problems[model.__name__] = ""
    Path(folder, "exports.json").write_text(json.dumps(problems))


if __name__ == "__main__":
    main(*sys.argv[1:])
