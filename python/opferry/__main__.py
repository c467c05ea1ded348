"""`python -m opferry`: runs the program that the wheel installed, wherever PATH points."""

import os
import sys
from importlib.metadata import files


def main() -> None:
    for file in files("opferry") or ():
        if file.parts[-2:] == ("bin", "opferry"):
            os.execv(str(file.locate()), ["opferry", *sys.argv[1:]])
    sys.exit("opferry: error: the program is missing from this installation")


if __name__ == "__main__":
    main()
