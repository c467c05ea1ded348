"""Custom classes take the same calls from Python as under PyTorch, and live as long."""

import copy
import gc
import pickle

import pytest

CALLS = [
    "Lens(2).focal, Lens(2).name, Lens(name='b', focal=1).name",
    "lens.magnify(x), lens.magnify(times=3, x=x.t())",
    "lens.rename('b'), lens.name, lens.rename(_1='c'), lens.name",
    "setattr(lens, 'focal', 4), lens.focal, lens.power",
    "setattr(lens, 'power', 4), lens.focal, lens.is_owned",
    "setattr(lens, 'stops', (8, 11)), lens.stops.append(0), lens.stops, lens.stop(1)",
    "lens.filter, setattr(lens, 'filter', x), lens.filter",
    "lens.swap((1, 2)), lens.swap([1, 2]), lens.weigh({'a': 1})",
    "setattr(lens.itself(), 'focal', 7), lens.focal",
    "len(tray), tray[1].focal, [each.focal for each in tray], [each.name for each in tray.all()]",
    "setattr(copy.copy(lens), 'focal', 7), setattr(copy.deepcopy(lens), 'focal', 9), lens.focal",
    "setattr(lens, 'stops', [4]), pickle.loads(pickle.dumps({'k': lens}))['k'].stops",
    "ops.focal(lens), ops.focal(), ops.focal(lens=None), ops.through(x, lens)",
    "ops.joined(lens, lens.itself()).name, ops.joined(lens, Lens(3)).focal",
    "module.lens(3).name, ops.unboxed(lens)",
    "[counter := module.Counter(), module.bump(counter) is counter, counter.count][1:]",
    "[ops.kind(each) for each in ([1], [0.5], [True], [x], ['a'], (1, [2.0], (x,)), 1)]",
    "ops.kind(lens)[:-1], ops.kind([lens])[-1][0].focal",
]
REFUSED = [
    ("Lens()", RuntimeError),
    ("Lens('text')", RuntimeError),
    ("Lens.alive(1)", RuntimeError),
    ("Tray([tray])", RuntimeError),
    ("classes.optics.Absent", RuntimeError),
    ("classes.load_library('/absent.so')", OSError),
    ("lens.absent", AttributeError),
    ("setattr(lens, 'absent', 1)", RuntimeError),
    ("setattr(lens, 'name', 'read only')", RuntimeError),
    ("setattr(lens, 'focal', 'text')", RuntimeError),
    ("lens.stop()", RuntimeError),
    ("lens.stop(5)", RuntimeError),
    ("lens.swap((1, 2, 3))", RuntimeError),
    ("tray[5]", IndexError),
    ("pickle.dumps(tray)", RuntimeError),
    ("copy.deepcopy(tray)", RuntimeError),
    ("ops.focal(tray)", RuntimeError),
    ("ops.joined(lens, None)", RuntimeError),
    ("ops.unboxed(tray)", RuntimeError),
]


def evaluate(side, call):
    optics = side.classes.optics
    lens = optics.Lens(2.0)
    names = {"Lens": optics.Lens, "Tray": optics.Tray, "copy": copy, "pickle": pickle}
    names |= {"classes": side.classes, "ops": side.ops.optics, "module": side.module}
    values = {"x": side.tensor(2, 3), "lens": lens, "tray": optics.Tray([lens, optics.Lens(5)])}
    return eval(call, names | values)


@pytest.mark.parametrize("call", CALLS)
def test_a_call(agree, call):
    agree(lambda side: evaluate(side, call))


@pytest.mark.parametrize(("call", "error"), REFUSED)
def test_a_wrong_call(original, converted, call, error):
    for side in (original, converted):
        with pytest.raises(error) as raised:
            evaluate(side, call)
        assert raised.type is error


def test_an_object_lives_while_python_or_cpp_holds_it(agree):
    def scenario(side):
        optics = side.classes.optics
        gc.collect()
        before = optics.Lens.alive()
        held = {"lens": optics.Lens(1.0)}
        held["tray"] = optics.Tray([held["lens"]])
        counts = []
        for name in ("lens", "tray"):
            del held[name]
            counts.append(optics.Lens.alive() - before)
        return counts

    assert agree(scenario) == [1, 0]


def test_backward_finds_the_object_and_the_tuple_that_forward_saved(agree):
    def scenario(side):
        x = side.tensor(2, 3, grad=True)
        side.classes.optics.Lens(3.0).focus(x).sum().backward()
        return side.grad(x)

    assert agree(scenario)[1] == [[2.0, 2.5, 3.0], [3.5, 4.0, 4.5]]
