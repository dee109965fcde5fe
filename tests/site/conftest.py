import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from .site_reading import served
from .site_showcase import AS_OF, showcase

# The browser can reach nothing but the tests' own servers.
_BROWSER_FLAGS = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="session")
def shown(tmp_path_factory):
    """The showcase project. Tests only read it."""
    return showcase(tmp_path_factory.mktemp("showcase") / "project")


@pytest.fixture(scope="session")
def site(shown):
    return shown.build("--as-of", AS_OF)


@pytest.fixture(scope="session")
def address(site):
    """Of the showcase's site, under a sub-path."""
    with served(site, "/records/") as root:
        yield root


# Playwright holds this thread's event loop, so it does not outlive the module that uses it.
@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"none of {', '.join(names)} is on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_BROWSER_FLAGS)


@pytest.fixture
def tab(browser):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        yield context.new_page()
