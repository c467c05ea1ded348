import pytest

from report.sample import SAMPLE, write_files
from support import convert
from support.browser import headless_browser


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The conversion of SAMPLE, whose page lies beside its output."""
    folder = tmp_path_factory.mktemp("sample")
    source = write_files(folder / "shapes", SAMPLE)
    return convert(source, folder / "out", "--html", folder / "page.html", status=1)


@pytest.fixture(scope="package")
def running_browser():
    with headless_browser() as browser:
        yield browser


@pytest.fixture
def browser(running_browser):
    """Fails the test if its last page had an error, or asked for anything but itself."""
    yield running_browser
    assert running_browser.errors == []
    assert [url[:5] for url in running_browser.requests] == ["file:"]
