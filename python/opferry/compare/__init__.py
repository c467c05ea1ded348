"""`opferry compare`: records a project's calls under PyTorch, and replays them on its port.

Unlike the rest of opferry, this runs in the user's own Pythons, so it is written for Python 3.9.
"""
