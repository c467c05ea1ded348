"""Real commits through the real pre-commit."""

import json
import os
import sys

import pytest

from support import run
from support.program import program, shared_cache
from support.samples import CONVERTED, SOURCE

MERGED = "auto g(paddle::Tensor x) { return torch::zeros({x.size(1)}, x.options()); }\n"
FIXED = (
    "auto g(paddle::Tensor x) { return "
    "opferry::zeros({opferry::size(x, 1)}, opferry::options(x)); }\n"
)


@pytest.fixture
def commit(tmp_path, repository, git, outside):
    """Installs a hook, and gives a function that commits a.cpp."""
    root = tmp_path / "my project"
    root.mkdir()
    git(root, "init")

    def install(hook, environment):
        revision = git(repository, "rev-parse", "HEAD").stdout.strip()
        config = {"repos": [{"repo": str(repository), "rev": revision, "hooks": [hook]}]}
        (root / ".pre-commit-config.yaml").write_text(json.dumps(config))
        environment = {**outside, "PRE_COMMIT_HOME": str(tmp_path / "home"), **environment}
        run([sys.executable, "-m", "pre_commit", "install"], cwd=root, env=environment)

        def commit_source(text, status):
            (root / "a.cpp").write_text(text)
            git(root, "add", "--all")
            result = git(root, "commit", "-m", "Merge", env=environment, status=status)
            return (root / "a.cpp").read_text(), result.stderr

        return commit_source

    return install


@pytest.fixture
def installed(outside):
    return {"PATH": f"{program().parent}{os.pathsep}{outside['PATH']}", **shared_cache()}


def assert_fixes_a_merge(commit_source):
    assert commit_source(CONVERTED, status=0)[0] == CONVERTED
    text, shown = commit_source(CONVERTED + MERGED, status=1)
    assert text == CONVERTED + FIXED
    assert "a.cpp:3:35: note: converted 'at::zeros'" in shown
    commit_source(text, status=0)


def test_the_hook_brings_pytorchs_headers_to_a_port(commit, tmp_path):
    assert_fixes_a_merge(commit({"id": "opferry"}, {"OPFERRY_CACHE_DIR": str(tmp_path / "cache")}))
    assert list(tmp_path.glob("home/*/py_env*/lib/*/site-packages/torch/include"))


def test_the_system_hook_fixes_a_port(commit, installed):
    assert_fixes_a_merge(commit({"id": "opferry-system"}, installed))


def test_a_pytorch_project_is_kept_portable_and_never_converted(commit, installed):
    commit_source = commit(
        {"id": "opferry-system", "args": ["--fail-on", "unsupported"]}, installed
    )
    assert commit_source(SOURCE, status=0)[0] == SOURCE
    sparse = SOURCE + "auto g(at::Tensor x) { return x.to_sparse(); }\n"
    text, shown = commit_source(sparse, status=1)
    assert text == sparse
    assert "unsupported 'at::Tensor::to_sparse'" in shown
