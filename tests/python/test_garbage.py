"""A file's tree is freed when the file is done; python/opferry/syntax/caching.py says why."""

import ast
import gc

from opferry.driver.python_file import Circumstances
from opferry.driver.requests import engine_for
from support.engine import request_for, write_files

MODULE = """\
import torch

class Block(torch.nn.Module):
    def forward(self, x, rows):
        x += torch.cat([row * x for row in rows])
        return x.max(1)[0] @ self.weight
"""


def test_no_node_is_left_to_the_collector(tmp_path):
    write_files(tmp_path, {"a.py": MODULE})
    engine = engine_for(request_for(tmp_path, ["a.py"]))
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        assert engine.convert("a.py", Circumstances()).result.changed
        gc.collect()
        assert not any(isinstance(each, ast.AST) for each in gc.garbage)
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
