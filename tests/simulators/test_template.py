import pytest

from walkaway.core.errors import InputError
from walkaway.core.turns import Situation, Turn
from walkaway.simulators.profile import in_prose
from walkaway.simulators.template import PromptTemplate
from walkaway.simulators.tokens import Tokens


def render(template, profile, said="secret words"):
    situation = Situation((Turn("customer", said), Turn("agent", "Hello")), profile, "en")
    return template.render(situation, Tokens("[LEAVE]", None))


def custom(source):
    return PromptTemplate(source, "mine.jinja")


def test_a_profile_in_prose_skips_what_has_no_value():
    profile = {
        "age": 54.0,
        "children": 0,
        "job": None,
        "income": float("nan"),
        "has_car": False,
        "home": {"city": "京都"},
        "reading_list": ["poems", "maps"],
        "motto": "Waste\nnothing!",
    }
    assert in_prose(profile) == (
        'Your age is 54. Your children is 0. "Has car" is not true of you. Your home city is 京都. '
        "Your reading list is poems, maps. Your motto is Waste nothing!"
    )


@pytest.mark.parametrize("kind", ["persona", "instructed"])
def test_built_in_prompts_work_with_and_without_a_profile(kind):
    template = PromptTemplate.built_in(kind)
    assert "\nYour age is 54.\n" in render(template, {"age": 54})
    assert render(template, {"age": None}) == render(template, {})
    assert "\n\n" not in render(template, {})


def test_customer_text_is_never_evaluated():
    template = custom("{{ profile.name }} {{ history[0].content }} {{ language }}")
    assert render(template, {"name": "{{ 7 * 7 }}"}, "{% if %}<b>") == "{{ 7 * 7 }} {% if %}<b> en"


def test_a_field_may_share_its_name_with_a_dict_method():
    assert render(custom("{{ profile.items }}"), {"items": 3}) == "3"


@pytest.mark.parametrize("source", ["{{ profile.age }}", "{% if profile['age'] %}old{% endif %}"])
def test_an_unlisted_field_says_where_to_list_it(source):
    with pytest.raises(InputError, match=r"mine.jinja: .*'age'; list it under \[profile\] fields"):
        render(custom(source), {"job": "baker"})


def test_a_listed_field_with_no_value_is_no_error():
    assert render(custom("{{ profile.age or 'unknown' }}"), {"age": None}) == "unknown"


def test_an_unknown_variable_is_named_beside_the_known_ones():
    with pytest.raises(InputError, match="'persona', but is given only profile, history, language"):
        render(custom("{{ persona }}"), {})


def test_an_error_message_quotes_no_customer():
    with pytest.raises(InputError) as raised:
        render(custom("{{ profile[history[0].content] }}"), {})
    assert "secret" not in str(raised.value)
    assert "secret" in raised.value.detail


@pytest.mark.parametrize("source", ["{{ language.__class__ }}", "{{ profile.tags.append(1) }}"])
def test_templates_are_sandboxed(source):
    with pytest.raises(InputError, match="SecurityError"):
        render(custom(source), {"tags": []})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read"),
        (b" \n", "is empty"),
        (b"caf\xe9", "not UTF-8"),
        (b"Hi\n{% if %}", "line 2"),
        (b"{{ language | nonesuch }}", "line 1: No filter"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, message):
    path = tmp_path / "mine.jinja"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=f"mine.jinja.*{message}"):
        PromptTemplate.from_file(path)
