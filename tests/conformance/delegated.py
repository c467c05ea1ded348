"""The names that no rule covers, and that PaConvert turns into one which Paddle lacks."""

import functools

from opferry.rules.table import RuleTable
from support.engine import adapter_of, built_in_rows

_MEMBERS = ("torch.Tensor.", "torch.nn.Module.", "torch.optim.Optimizer.")


def absent_from_paddle() -> set[str]:
    import paddle

    questions, rules = adapter_of("paddle").questions, RuleTable.for_modules(built_in_rows())
    absent = set()
    for api in questions.known_names():
        if api.startswith("torch.") and not api.startswith(_MEMBERS) and not rules.for_name(api):
            answer = questions.ask(api) or ""
            if questions.is_dotted(answer) and answer.startswith("paddle."):
                parts = answer.split(".")[1:]
                found = functools.reduce(
                    lambda owner, part: getattr(owner, part, ...), parts, paddle
                )
                absent |= {api} if found is ... else set()
    return absent
