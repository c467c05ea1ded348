"""The conformance run: PyTorch's own samples, spelled as source, converted, and run on Paddle.

A suite is a module here with a function `groups()`, as cases.py describes. docs/conformance.md
explains the command.
"""
