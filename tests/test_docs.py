import re
import tomllib

import pytest

from tests.conftest import ROOT
from tests.core.settings import reference
from walkaway.core.settings.root import Settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_settings_page_is_up_to_date():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.reference()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text(encoding="utf-8")


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.toml")), ids=lambda path: path.name)
def test_the_example_settings_are_valid(path):
    assert Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8"))).logs
