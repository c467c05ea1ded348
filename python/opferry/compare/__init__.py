"""`opferry compare`: records a project's calls under PyTorch, and replays them on its port.

    recorder/   runs inside the user's command, and writes down calls
    replay/     runs in a worker for each side, and makes those calls again
    driver/     starts them, and reports. It needs only the standard library
    examples/   makes a project of a rule file's examples, for `opferry rules check --run`

Unlike the rest of opferry, this runs in the user's own Pythons, so it is written for Python 3.9.
Each target adds a module, PACKAGE_side.py, from its folder compare/.
"""
