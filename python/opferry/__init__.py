"""Converts a project's Python and build files. The opferry program runs this package.

Each subpackage may use those before it: text, syntax, project, rules, engine, builds, leftovers,
driver. build_reader, which works out what a build compiles, stands apart.
"""

RUNTIME = "opferry_runtime"  # The package that is copied into a port.
