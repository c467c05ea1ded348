"""`byte_code.py FOLDER MODULE...` compiles each module into the same place under FOLDER."""

import importlib.util
import py_compile
import sys
from pathlib import Path

for module in sys.argv[2:]:
    py_compile.compile(
        module,
        str(Path(sys.argv[1], importlib.util.cache_from_source(module))),
        doraise=True,
        invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
    )
