"""A library with a cause of each kind, and more findings than a terminal lists."""

import os

TORCH = "import torch\n"
SEEDS = "".join(f"def seed{i}():\n    torch.manual_seed({i})\n" for i in range(25))

# Each module below `stopped` fails to import in its own way, and each below `free` nearly does.
SAMPLE = {
    "shapes/__init__.py": "",
    "shapes/random.py": TORCH + SEEDS + "version = torch.__version__\n",
    "shapes/tools/grid_sample.py": TORCH + "def f(x):\n" + "    torch._assert_async(x)\n" * 30,
    "shapes/stopped/__init__.py": "",
    "shapes/stopped/vision.py": "from torchvision import ops\n",
    "shapes/stopped/relative.py": "from . import vision\n",
    "shapes/stopped/absolute.py": "import shapes.stopped.relative\n",
    "shapes/stopped/package/__init__.py": "from ..vision import ops\n",
    "shapes/stopped/package/inner.py": "",
    "shapes/stopped/called.py": TORCH
    + "é = 'é'; count = getattr(torch.xpu.device_count, 'a', 0) or 1\n",
    "shapes/stopped/decorated.py": TORCH + "class A:\n    @torch.fx.wrap\n    def f(self): ...\n",
    "shapes/stopped/default.py": TORCH
    + "def find():\n    return torch.npu.current_device()\ndef f(device=find()): ...\n",
    "shapes/stopped/method.py": TORCH + "size = torch.ones(1).untyped_storage()\n",
    "shapes/stopped/kept.py": TORCH
    + "if input:\n    import numpy as torch\ndef f(x):\n    torch.cat(x)\n",
    "shapes/stopped/broken.py": TORCH + "def f(:\n",
    "shapes/free/__init__.py": "",
    "shapes/free/mentioned.py": TORCH + "class A(torch.fx.Tracer):\n    node: torch.fx.Node\n",
    "shapes/free/guarded.py": "try:\n    import torchvision\nexcept ImportError:\n    pass\n",
    "shapes/free/suppressed.py": (
        "import contextlib\nwith contextlib.suppress(ImportError):\n    import torchvision\n"
    ),
    "shapes/free/branch.py": TORCH + "if __name__ == '__main__':\n    torch.xpu.synchronize()\n",
    "shapes/free/late.py": "def f(x):\n    if x: return\n    from ..stopped import vision\nf(1)\n",
    "tests/test_shapes.py": TORCH + "def test():\n    torch.manual_seed(0), torch.cuda._sleep(1)\n",
    "examples/train.py": "import timm\n",
}


def write_files(root, files):
    for name, content in files.items():
        path = root / os.fsdecode(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root
