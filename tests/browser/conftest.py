import pytest

from tests.browser.chromium import Chromium
from tests.browser.sample import sample_results, write_page


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with Chromium(tmp_path_factory.mktemp("profile")) as chromium:
        yield chromium


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    return sample_results(tmp_path_factory.mktemp("trees"), scale=10)


@pytest.fixture(scope="session")
def large(results, tmp_path_factory):
    return write_page(results, tmp_path_factory.mktemp("large"))


@pytest.fixture
def page(browser):
    """After each test: no script failed, nothing was blocked, and nothing but the page was fetched."""
    yield browser
    browser.evaluate("0")
    assert browser.seen("Runtime.exceptionThrown") == []
    assert [each for each in browser.seen("Log.entryAdded") if each["entry"]["level"] == "error"] == []
    assert [each["type"] for each in browser.seen("Network.requestWillBeSent")] == ["Document"]
