"""Runs the ports of the models in each of Paddle's ways: `exporting.py FOLDER [NAME...]`.

It is not converted. It writes what each way gave, or the error, to FOLDER/results.pickle.
"""

import copy
import inspect
import pickle
import sys
from pathlib import Path

import exported
import numpy as np
import paddle
from lstm import Lstm
from paddle import inference
from resnet import ResNet
from transformer import Transformer

BATCHES = 5, 3, 1
FOLDER = Path(sys.argv[1])


def models():
    """Each with the shape and the dtype of one sample."""
    for name, f in list(vars(exported).items()):
        if inspect.isfunction(f) and f.__module__ == "exported" and name[0] != "_":
            yield name, exported.Net(f), [4], "float32"
    yield "counting", exported.Counting(), [4], "float32"
    yield "inherited", exported._inherited(), [4], "float32"
    yield "mixed", exported.Mixed(), [None, 4], "float32"
    yield "resnet", ResNet(), [3, 12, 12], "float32"
    yield "transformer", Transformer(), [12], "int64"
    yield "lstm", Lstm(), [12], "int64"


def batch(size, shape, dtype):
    random, shape = np.random.default_rng(size), [each or 8 - size for each in shape]
    if dtype == "int64":
        return paddle.to_tensor(random.integers(0, 20, [size, *shape]))
    return paddle.to_tensor(random.normal(0.3, 2, [size, *shape]), dtype)


def single(result):
    return result[0] if isinstance(result, list) else result


def evaluated(model, batches):
    with paddle.no_grad():
        return [attempt(lambda x=x: single(model.eval()(x.clone())).numpy()) for x in batches]


def served(model, batches, spec, name):
    paddle.jit.save(model.eval(), str(FOLDER / name), [spec])
    config = inference.Config(str(FOLDER / f"{name}.json"), str(FOLDER / f"{name}.pdiparams"))
    config.disable_gpu()
    config.disable_glog_info()
    predictor = inference.create_predictor(config)
    return [attempt(lambda x=x: predictor.run([x.clone()])[0].numpy()) for x in batches]


def trained(model, batches):
    """The result, the input afterwards and the gradients for each batch, and then the buffers."""
    found = []
    for x in batches[:2]:
        model.zero_grad()
        result = single(model(given := x.clone()))
        weights = np.random.default_rng(0).uniform(0.5, 1.5, result.shape)
        (result * paddle.to_tensor(weights, "float32")).sum().backward()
        found += [
            result.numpy(),
            given.numpy(),
            *(each.grad.numpy() for each in model.parameters()),
        ]
    return found + [each.numpy() for each in model.buffers()]


def attempt(run):
    try:
        return run()
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def make(model):
    """A copy. A weight that a hook computes is no leaf, and so cannot be copied."""
    computed = [each.weight for each in model.modules() if hasattr(each, "weight_g")]
    return copy.deepcopy(model, {id(each): each.detach() for each in computed})


def ways(name, model, shape, dtype):
    batches = [batch(size, shape, dtype) for size in BATCHES]
    spec = paddle.static.InputSpec([None, *shape], dtype, "x", stop_gradient=True)
    runs = {
        "evaluated": lambda own: evaluated(own, batches),
        "served": lambda own: served(own, batches, spec, name),
        "trained": lambda own: trained(own, batches),
        "full_graph": lambda own: trained(
            paddle.jit.to_static(own, input_spec=[spec], full_graph=True), batches
        ),
        "partial_graphs": lambda own: trained(paddle.jit.to_static(own, full_graph=False), batches),
    }
    return {way: attempt(lambda run=run: run(make(model))) for way, run in runs.items()}


paddle.seed(0)
chosen = (each for each in models() if each[0] in sys.argv[2:] or not sys.argv[2:])
results = {name: ways(name, *rest) for name, *rest in chosen}
(FOLDER / "results.pickle").write_bytes(pickle.dumps(results))
