"""The fields of result files that are read. All others, keys and tracebacks among them, are dropped here."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasPath,
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    ValidationError,
    field_validator,
)

from walkaway.core.errors import InputError
from walkaway.core.messages import SIDES, UNSPOKEN, read_message
from walkaway.core.turns import Speaker, Turn
from walkaway.ingestion.results.attempts import as_id, as_name

_TOOL_RESULT = "API output: "  # tau-bench's ReAct agents get these in the user's role

Id = Annotated[str, AfterValidator(as_id)]
Name = Annotated[str, AfterValidator(as_name)]


class Schema(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Message(Schema):
    model_config = ConfigDict(extra="allow")

    role: str
    tool_calls: list[Any] | None = None

    @field_validator("role")
    @classmethod
    def _is_known(cls, role: str) -> str:
        if (known := as_name(role).lower()) not in (*SIDES, *UNSPOKEN):
            raise ValueError("must be user, assistant, system or tool")
        return known


class Action(Schema):
    name: str
    arguments: dict[str, Any] | None = Field(None, validation_alias=AliasChoices("arguments", "kwargs"))


class Expected(Schema):
    user_id: str | None = None
    actions: list[Action] | None = None


class TauRun(Schema):
    task_id: Id
    reward: FiniteFloat
    trial: Id | None = None
    task: Any = Field(None, validation_alias=AliasPath("info", "task"))
    error: Any = Field(None, validation_alias=AliasPath("info", "error"))
    traj: list[Message] | None = None


class Reward(Schema):
    reward: FiniteFloat | None


class Chunk(Schema):
    content: str | None = None
    utterance_ids: list[str] | None = None


class Tick(Schema):
    agent_chunk: Chunk | None = None
    user_chunk: Chunk | None = None


class Tau2Run(Schema):
    id: str | None = None
    task_id: Id
    trial: Id | None = None
    termination_reason: str | None = None
    reward_info: Reward | None = None
    messages: list[Message] | None = None
    ticks: list[Tick] | None = None


class Tau2Participant(Schema):
    implementation: str | None = None
    llm: Name | None = None
    llm_args: dict[str, Any] | None = None
    global_simulation_guidelines: str | None = None
    persona_config: Any = None


class Tau2Task(Schema):
    id: Id
    evaluation_criteria: Expected | None = None


class Indexed(Schema):
    id: str


class Tau2File(Schema):
    simulator: Tau2Participant = Field(Tau2Participant(), validation_alias=AliasPath("info", "user_info"))
    agent: Tau2Participant = Field(Tau2Participant(), validation_alias=AliasPath("info", "agent_info"))
    domain: Name | None = Field(None, validation_alias=AliasPath("info", "environment_info", "domain_name"))
    policy: str | None = Field(None, validation_alias=AliasPath("info", "environment_info", "policy"))
    tasks: list[Tau2Task] = []
    simulations: list[Any] | None = None
    simulation_index: list[Indexed] | None = None


class Transcript(Schema):
    messages: list[Message]


AnySchema = TypeVar("AnySchema", bound=Schema)


def checked(schema: type[AnySchema], record: Any, place: str) -> AnySchema:
    try:
        return schema.model_validate(record)
    except ValidationError as error:
        # Not the library's own message, which quotes the record.
        first = error.errors()[0]
        cause = (
            "should be an object"
            if first["type"] == "model_type"
            else first["msg"].removeprefix("Value error, ").lower()
        )
        raise InputError(f"{place}: {'.'.join(map(str, first['loc'])) or 'the record'}: {cause}.") from None


def as_turns(messages: Sequence[Message] | None) -> tuple[Turn, ...]:
    """One for each message that a side said, even if it is empty."""
    read = (read_message(dict(message)) for message in messages or ())
    return tuple(
        Turn(message.speaker, message.text)
        for message in read
        if message.speaker and not message.text.startswith(_TOOL_RESULT)
    )


def spoken_turns(ticks: Sequence[Tick] | None) -> tuple[Turn, ...]:
    """Of a voice run, in which each tick holds a few letters of either side, or of both.

    A turn goes on through the other's interruption, until its speaker has paused and the other has begun.
    """
    turns: list[tuple[Speaker, list[str]]] = []
    latest: dict[Speaker, tuple[int, Chunk, list[str]]] = {}
    for number, tick in enumerate(ticks or ()):
        chunks: dict[Speaker, Chunk | None] = {"agent": tick.agent_chunk, "customer": tick.user_chunk}
        for speaker, chunk in chunks.items():
            if not (chunk and chunk.content):
                continue
            spoke_at, before, pieces = latest.get(speaker, (-2, Chunk(), []))
            is_same_utterance = not set(chunk.utterance_ids or ()).isdisjoint(before.utterance_ids or ())
            if not (pieces and (is_same_utterance or spoke_at == number - 1 or turns[-1][1] is pieces)):
                turns.append((speaker, pieces := []))
            is_new_utterance = not is_same_utterance if chunk.utterance_ids else spoke_at < number - 1
            pieces.append(" " * is_new_utterance + chunk.content)
            latest[speaker] = number, chunk, pieces
    return tuple(
        Turn(speaker, text) for speaker, pieces in turns if (text := " ".join("".join(pieces).split()))
    )
