"""Blocks as one HTML file that fetches nothing and runs nothing."""

from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from walkaway.engine.audit.examples import Example, load_examples
from walkaway.report.blocks import Block, Heading
from walkaway.report.contents import page_blocks
from walkaway.report.drawing import image_of
from walkaway.store.run_files import REPORT_FILE
from walkaway.store.workspace import write_whole


def as_html(blocks: Iterable[Block]) -> str:
    """The first block is the title."""
    templates = Environment(
        loader=PackageLoader("walkaway.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    listed = list(blocks)
    headings = [block for block in listed if isinstance(block, Heading) and block.level == 2]
    return templates.get_template("page.html.jinja").render(
        blocks=listed, headings=headings, image_of=image_of
    )


def write_page(path: Path, result: object, examples: Iterable[Example] = ()) -> None:
    write_whole(path, as_html(page_blocks(result, examples)))


def write_report(folder: Path, result: object, examples: list[Example] | None = None) -> None:
    """Write a run's page. The examples default to those saved in its folder."""
    write_page(folder / REPORT_FILE, result, load_examples(folder) if examples is None else examples)
