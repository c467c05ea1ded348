"""`paddle.device.cuda.graphs`."""

import weakref

from ..._native import double

_MODES = ["global", "thread_local", "relaxed"]


class CUDAGraph:
    def __init__(self, place, mode, pool_id):
        self._options = place.gpu, _MODES.index(mode), pool_id

    def capture_begin(self):
        double("begin_capture", *self._options)

    def capture_end(self):
        self._graph = double("end_capture")
        self.reset = weakref.finalize(self, double, "destroy_graph", self._graph)
        self.reset.atexit = False

    def replay(self):
        double("replay", self._graph)
