"""Every rule about Python is proved by its examples."""

import pytest

from python.examples import try_snippets
from rules.harness.tables import load_rules

# test_leftovers.py tries the table of packages, and tests/build/ those of build scripts.
ELSEWHERE = {"python_import", "python_build"}
RULES = [rule for rule in load_rules(python=True) if ELSEWHERE.isdisjoint(rule.fields)]
EXAMPLES = [example for rule in RULES for example in rule.examples]
RUN = [e for rule in RULES if rule.converts for e in rule.examples if e.kind == "cpu"]
# These rules only take part in another's edit, or make none.
UNREPORTED = {"py.in_place.base", "py.autograd.context", "py.zero_grad"}
UNREPORTED |= {"py.same_methods", "py.paddles_methods"}
UNREPORTED |= {rule.id for rule in RULES if "python_module" in rule.fields}


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    found = {}
    for group, is_run in ((RUN, True), ([e for e in EXAMPLES if e not in RUN], False)):
        folder = tmp_path_factory.mktemp("examples")
        snippets = [example.code for example in group]
        found |= zip(group, try_snippets(snippets, folder, is_run=is_run), strict=True)
    return found


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_rule(rule, trials):
    assert rule.examples
    for example in rule.examples:
        trial = trials[example]
        assert rule.id in UNREPORTED | {each.get("rule") for each in trial.findings}, example.code
        refused = [each["api"] for each in trial.findings if each["status"] == "unsupported"]
        assert bool(refused) != rule.converts, (refused, example.code)
        if example in RUN:
            trial.assert_same()
    ran = [trials[example] for example in rule.examples if example in RUN]
    assert not ran or any(trial.returns for trial in ran)


def test_examples_that_raise_are_the_short_ones_or_say_so(trials):
    """A long example that fails under both frameworks would prove nothing."""
    failing = [e.code for e in RUN if not trials[e].returns and "# Raises." not in e.code]
    assert [code for code in failing if len(code) > 50] == []
