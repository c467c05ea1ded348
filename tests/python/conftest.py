"""Converting Python in this process, by the built-in rules."""

from dataclasses import dataclass

import pytest

from opferry.driver.python_file import Circumstances
from opferry.driver.requests import engine_for
from opferry.rules.table import RuleTable
from opferry.text.result import Result
from support.engine import built_in_rows, convert_twice, request_for, write_files


@pytest.fixture(scope="session")
def rule_table():
    return RuleTable.for_modules(built_in_rows())


@dataclass
class Converted:
    content: bytes
    result: Result

    @property
    def text(self):
        return self.content.decode()

    def apis(self, status):
        return [finding.api for finding in self.result.findings if finding.status == status]


@pytest.fixture
def convert_text(tmp_path):
    """One module. Also checks what must hold for every file."""

    def once(path, content):
        write_files(tmp_path, {path: content})
        result = engine_for(request_for(tmp_path, [path])).convert(path, Circumstances()).result
        return Converted(result.changed.get(path, content), result)

    def convert(source, path="module.py", *, is_newer=False):
        content = source if isinstance(source, bytes) else source.encode()
        first = once(path, content)
        if first.content != content and not is_newer:
            compile(first.content, path, "exec")
        assert once(path, first.content).content == first.content
        return first

    return convert


@pytest.fixture
def convert_project(tmp_path_factory):
    def convert(files, target="paddle", **fields):
        return convert_twice(tmp_path_factory.mktemp("project"), files, target, **fields)

    return convert
