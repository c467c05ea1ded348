"""Fixtures and settings that every test folder shares."""

import functools
from collections.abc import Callable
from pathlib import Path

import pytest

from support import Conversion, convert
from support.corpus import project_source


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Keeps each folder in one process, so that what its tests share is compiled once."""
    if config.pluginmanager.hasplugin("xdist"):
        for item in items:
            folder = item.path.relative_to(Path(__file__).parent).parts[0]
            item.add_marker(pytest.mark.xdist_group(folder))


@pytest.fixture(scope="session")
def converted_corpus(tmp_path_factory: pytest.TempPathFactory) -> Callable[[str], Conversion]:
    """Gives the conversion of one of support.corpus.PROJECT_NAMES. Do not write into it."""

    @functools.cache
    def conversion(name: str) -> Conversion:
        scratch = tmp_path_factory.mktemp(name)
        return convert(project_source(name, scratch / "source"), scratch / "converted")

    return conversion
