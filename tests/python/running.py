"""Runs a module of examples under one framework: `running.py FRAMEWORK MODULE RESULTS`."""

import importlib
import inspect
import itertools
import pickle
import runpy
import sys
import traceback
import warnings

import numpy as np

NEEDING_GRADIENTS = ("a", "b", "ad")


def arrays():
    random = np.random.default_rng(0)

    def reals(*shape):
        return random.uniform(0.2, 2, shape) * random.choice([-1, 1], shape)

    def integers():
        return random.integers(1, 10, (3, 4)) * random.choice([-1, 1], (3, 4))

    nans = reals(3, 4)
    nans[0, 1], nans[1, 0], nans[1, 2], nans[2, 3] = np.nan, np.inf, np.nan, -np.inf
    return {
        **{name: (reals(3, 4), "float32") for name in ("x", "y", "a", "b", "xt")},
        **{name: (reals(3, 4), "float64") for name in ("xd", "ad")},
        "xh": (reals(3, 4), "float16"),
        "xb": (np.round(reals(3, 4) * 16) / 16, "bfloat16"),
        "xl": (integers(), "int64"),
        "xi": (integers(), "int32"),
        "xc": (integers(), "int8"),
        "xu": (abs(integers()), "uint8"),
        "mask": (reals(3, 4) > 0, "bool"),
        "pos": (abs(reals(3, 4)), "float32"),
        "ties": (np.array([[1, 2, 2, 0], [1, 0, 0, 1], [2, 2, 0, 0]]), "float32"),
        "nans": (nans, "float32"),
        "v": (reals(4), "float32"),
        "f0": (np.array(1.5), "float32"),
        "d0": (np.array(-2.25), "float64"),
        "l0": (np.array(2), "int64"),
        "hollow": (np.zeros((0, 4)), "float32"),
        "idx": (np.array([2, 0, 2]), "int64"),
        "picks": (random.integers(0, 3, (3, 4)), "int64"),
    }


class Runner:
    def __init__(self, framework):
        self.framework = importlib.import_module(framework)
        self.arrays = arrays()

    def tensor(self, array, dtype):
        return self.framework.tensor(array.astype(dtype.replace("bfloat16", "float32"))).to(
            getattr(self.framework, dtype)
        )

    def input(self, name):
        array, dtype = self.arrays[name]
        if name == "xt":
            return self.tensor(array.T.copy(), dtype).T
        return self.tensor(array, dtype).requires_grad_(name in NEEDING_GRADIENTS)

    def plain(self, value, tensors):
        """The value without the framework's types. Adds each tensor in it to `tensors`."""
        if isinstance(value, self.framework.Tensor):
            tensors.append(value)
            dtype, data = self.plain(value.dtype, tensors), value.detach().clone()
            return {"dtype": dtype, "data": (data.float() if "float16" in dtype else data).numpy()}
        if isinstance(value, self.framework.dtype):
            return str(value).rpartition(".")[2]
        if isinstance(value, self.framework.Size):
            return tuple(value)
        if isinstance(value, dict):
            return "dict", self.plain(sorted(value.items(), key=lambda item: str(item[0])), tensors)
        if isinstance(value, tuple | list):
            kind = list if isinstance(value, list) else tuple
            return kind(self.plain(each, tensors) for each in value)
        return value.item() if isinstance(value, np.generic) else value

    def run(self, example):
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("error", "this writes to a view")
                return self.observe(example)
        except Exception:
            return {"raised": traceback.format_exc(-3)}

    def observe(self, example):
        inputs = {name: self.input(name) for name in inspect.signature(example).parameters}
        tensors = []
        value = self.plain(example(**inputs), tensors)
        outcome = {"value": value, "inputs": self.plain(list(inputs.values()), tensors)}
        needs = [each.requires_grad and each.is_floating_point() for each in tensors]
        # Paddle takes a gradient for a leaf that requires one, so only the graph is compared.
        outcome["in_graph"] = [
            need and not t.is_leaf for need, t in zip(needs, tensors, strict=True)
        ]
        if computed := list(itertools.compress(tensors, outcome["in_graph"])):
            sum(self.weighted(each, seed) for seed, each in enumerate(computed)).backward()
        leaves = [each for name, each in inputs.items() if name in NEEDING_GRADIENTS]
        outcome["gradients"] = self.plain([each.grad for each in leaves], [])
        return outcome

    def weighted(self, tensor, seed):
        weights = np.asarray(np.random.default_rng(seed).uniform(0.5, 1.5, tuple(tensor.shape)))
        return (tensor.double() * self.tensor(weights, "float64")).sum()


def main(framework, module, results):
    runner = Runner(framework)
    names = runpy.run_path(module)
    with open(results, "wb") as file:
        for name in sorted(name for name in names if name.startswith("example_")):
            print(name, flush=True)  # To tell which one crashed.
            pickle.dump((name, runner.run(names[name])), file)


if __name__ == "__main__":
    main(*sys.argv[1:])
