"""PyTorch's calls beside Paddle's own, so it runs only once converted: `with_paddle.py FOLDER`."""

import json
import sys

import paddle
import torch
from torch.utils.tensorboard import SummaryWriter

folder, seen = sys.argv[1], {}


def descend(optimizer, weights, clear):
    for _ in range(3):
        clear()
        sum((each * each * each).sum() for each in weights).backward()
        optimizer.step()
    return [each.tolist() for each in weights]


# What earlier ports saved: the state of Paddle's optimizers, in Paddle's files.
for name, theirs, ours in (
    ("adam", lambda ws: paddle.optimizer.Adam(0.1, parameters=ws), torch.optim.Adam),
    ("adamw", lambda ws: paddle.optimizer.AdamW(0.1, parameters=ws), torch.optim.AdamW),
    ("adagrad", lambda ws: paddle.optimizer.Adagrad(0.1, 1e-10, ws), torch.optim.Adagrad),
    ("momentum", lambda ws: paddle.optimizer.Momentum(0.1, 0.9, ws), torch.optim.SGD),
):
    weights = [paddle.nn.Parameter(paddle.linspace(0.1, 0.5, size)) for size in (2, 3)]
    old = theirs(weights)
    descend(old, weights, old.clear_grad)
    paddle.save({"weights": weights, "optimizer": old.state_dict()}, f"{folder}/old.pt")
    saved = torch.load(f"{folder}/old.pt")
    copies = [torch.nn.Parameter(each) for each in saved["weights"]]
    new = ours(copies, lr=0.1, **({"momentum": 0.9} if name == "momentum" else {}))
    new.load_state_dict(saved["optimizer"])
    seen[name] = descend(old, weights, old.clear_grad), descend(new, copies, new.zero_grad)

state = {"weight": paddle.arange(6.0).reshape([2, 3]), "half": paddle.ones([2], "bfloat16")}
paddle.save(state, f"{folder}/state.pt")
for is_trusted in (False, True):
    loaded = torch.load(f"{folder}/state.pt", weights_only=not is_trusted)
    seen[f"state {is_trusted}"] = {
        key: (str(v.dtype), v.astype("float32").tolist()) for key, v in loaded.items()
    }

with SummaryWriter(f"{folder}/log") as writer:
    writer.add_scalar("loss", torch.tensor(0.5, requires_grad=True) * 3, global_step=7)
    writer.add_histogram("weights", torch.arange(4.0).bfloat16(), 7)
    writer.add_image("image", torch.ones(3, 2, 5), 7)

print(json.dumps(seen))
