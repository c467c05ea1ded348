"""The part of opferry that converts a project's Python build files. It never executes them."""
