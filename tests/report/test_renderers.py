"""The three renderers, on blocks whose every string is hostile."""

from html.parser import HTMLParser

from walkaway.report.blocks import (
    Bullets,
    Caption,
    Code,
    Details,
    Exchange,
    Heading,
    Notes,
    Plot,
    Table,
    Text,
    Title,
    finding,
)
from walkaway.report.markdown import as_markdown
from walkaway.report.page import as_html
from walkaway.report.terminal import print_blocks

HOSTILE = '"><script>[red]![x](y)|\x1b[2J\u202e'


def every_block(draw):
    def text(name):
        return f"({name}){HOSTILE}"

    return [
        Title(text("title"), text("subtitle")),
        Heading(text("heading")),
        finding(Text(text("text"), text("lead"), "fail")),
        Caption(text("caption")),
        Notes([text("note")]),
        Bullets([text("bullet")]),
        Code(text("code")),
        Table([text("header"), "n"], [[text("cell"), 1234]]),
        Plot(draw, None, text("plot")),
        Exchange(text("exchange"), [("Agent", text("turn"))] * 3, [("Real", "engaging", text("reply"))]),
        Details(text("summary"), [Text(text("folded"))]),
    ]


NAMES = "title subtitle heading text lead caption note bullet code header cell plot exchange turn reply summary folded"


def names_in(output):
    return {name for name in NAMES.split() if f"({name})" in output}


def never_drawn(figure, data):
    raise AssertionError("a plot was drawn")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.text += dict(attributes).get("alt", "")

    def handle_data(self, data):
        self.text += data


def test_the_page_draws_every_block_as_text_and_fetches_nothing():
    html = as_html(every_block(lambda figure, data: figure.subplots()))
    page = Page(html)
    assert [name for name in NAMES.split() if f"({name}){HOSTILE}" not in page.text] == []
    assert "script" not in page.tags
    assert "1,234" in page.text
    assert '<img src="data:image/svg+xml;base64,' in html
    assert "default-src 'none'; img-src data:" in html


def test_the_terminal_draws_no_plot_and_obeys_no_markup_or_control_code(capsys):
    print_blocks(every_block(never_drawn))
    shown = capsys.readouterr().out
    assert names_in(shown) == {
        "title",
        "subtitle",
        "text",
        "lead",
        "note",
        "bullet",
        "code",
        "header",
        "cell",
    }
    assert shown.count("[red]") == 9
    assert "\x1b" not in shown
    assert "\u202e" not in shown


def test_markdown_draws_only_text_and_tables():
    markdown = as_markdown(every_block(never_drawn))
    assert names_in(markdown) == {"text", "lead", "header", "cell"}
    assert markdown.count(r"\<script\>\[red\]\!\[x\](y)\|") == 4


def test_a_name_cannot_break_a_markdown_table_or_load_an_image():
    table = as_markdown([Table(["a|b"], [["![x](y)\n<img>"]])])
    assert table.splitlines() == [r"| a\|b |", "| --- |", r"| \!\[x\](y) \<img\> |"]
