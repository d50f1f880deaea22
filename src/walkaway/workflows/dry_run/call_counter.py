"""Put a run's questions to the cache alone, with the simulators' and perceivers' own code."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from walkaway.core.turns import Turn
from walkaway.ingestion.conversations import read_named_conversations
from walkaway.llm.cache import call_key
from walkaway.llm.calls import Ask, CallFailed, Model, Reply, Request
from walkaway.llm.dispatcher import Batch
from walkaway.llm.prices import likely_prompt_tokens, likely_tokens
from walkaway.perceivers.perceiver import Perceiver
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.simulators.fitting.stored_fits import cross_fit
from walkaway.workflows.context import RunContext
from walkaway.workflows.fit.fit_steps import choose_conversations
from walkaway.workflows.fit.training_set import label_conversation
from walkaway.workflows.probes.labeller import Reader
from walkaway.workflows.probes.player import Player
from walkaway.workflows.probes.probe import Probe, probe_ids_of, read_probes
from walkaway.workflows.probes.simulation import probe_seed

_LABEL_TOKENS = 20
_TACTIC_TOKENS = 8
_PROBES_AT_ONCE = 2000
_GUESSED_STAGE = "engaging"


@dataclass
class Kind:
    """The requests of one kind."""

    model: Model
    example: Request
    needed: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    most_completion_tokens: int = 0


class Rehearsal:
    """`only` names one simulator whose turns are all that will be labelled, as in a swap."""

    def __init__(self, context: RunContext, only: str | None = None) -> None:
        self.kinds: dict[str, Kind] = {}
        self.is_fit_guessed = False
        self._players: dict[str, Player] = {}
        self._session = context
        self._only = only
        self._missed: set[str] = set()
        self._has_cache = bool(context.store.value("select count(*) from calls"))
        self._identities = {
            # With nothing cached, there is no need to download weights only to learn their hash.
            model: model.identity if self._has_cache else model.description
            for model in context.cast.models
        }

    def go_through(self, run_id: str, fit_id: str | None = None) -> None:
        context = self._session
        probe_ids = probe_ids_of(context.store, run_id)
        if any(simulator.is_fitted for simulator in context.settings.simulators.values()):
            self._fit(run_id, fit_id)
        self._players = {
            name: Player(context, context.store, run_id, name) for name in context.cast.simulators
        }
        for start in range(0, len(probe_ids), _PROBES_AT_ONCE):
            probes = list(read_probes(context.store, probe_ids[start : start + _PROBES_AT_ONCE]).values())
            later = self._later_turns(probes)
            context.dispatcher.run_batch(
                [partial(self._probe, *both) for both in zip(probes, later, strict=True)]
            )

    async def ask(self, asking: "_Asking", model: Model, is_fresh: bool, request: Request) -> Reply:
        kind = self.kinds.setdefault(asking.kind, Kind(model, request))
        key = call_key(self._identities[model], request)
        may_be_stored = self._has_cache and not (is_fresh or asking.is_unwritten)
        if may_be_stored and (reply := await self._session.dispatcher.look_up(key)):
            kind.cached += 1
            return reply
        asking.has_missed = True
        if asking.is_unwritten or key not in self._missed:
            kind.needed += 1
            kind.prompt_tokens += likely_prompt_tokens(request)
            kind.completion_tokens += min(asking.reply_tokens, request.max_tokens or asking.reply_tokens)
            kind.most_completion_tokens += request.max_tokens or asking.reply_tokens
        if not asking.is_unwritten:
            self._missed.add(key)
        raise CallFailed

    def _fit(self, run_id: str, fit_id: str | None) -> None:
        """Stages that the cache lacks are guessed, which is enough to count the calls that follow."""
        context = self._session

        async def label(conversation: LabelledConversation, _: Batch) -> LabelledConversation:
            reader = self._reader("label for the fit", context.cast.perceiver)
            return await label_conversation(conversation, reader)

        unlabelled = [
            context.conversations[id] for id in choose_conversations(context, context.store, fit_id)
        ]
        labelled, _ = context.dispatcher.run_batch(
            [partial(label, conversation) for conversation in unlabelled]
        )
        self.is_fit_guessed = bool(self._missed)
        for conversation in labelled:
            stages = tuple(stage or _GUESSED_STAGE for stage in conversation.stages)
            context.conversations[conversation.conversation_id] = (
                replace(conversation, stages=stages) if self._missed else conversation
            )
        context.fits = cross_fit(context.store, run_id, list(context.conversations.values()))

    def _later_turns(self, probes: Sequence[Probe]) -> list[Sequence[Turn]]:
        context = self._session
        if not context.settings.perceiver.look_ahead:
            return [()] * len(probes)
        ids = [probe.conversation_id for probe in probes]
        conversations = read_named_conversations(context.store, context.settings, ids)
        return [
            conversations[probe.conversation_id].turns[len(probe.situation.prefix) + 1 :] for probe in probes
        ]

    async def _probe(self, probe: Probe, later: Sequence[Turn], _: Batch) -> None:
        cast, prefix, real = self._session.cast, probe.situation.prefix, probe.real_text
        names = [self._only] if self._only else list(cast.simulators)
        turns = await asyncio.gather(*(self._simulate(name, probe) for name in names))
        texts = [turn for turn in (*turns, None if self._only else real) if isinstance(turn, str)]
        unwritten = sum(isinstance(turn, _Unwritten) for turn in turns)

        for section, perceiver in cast.perceivers.items() if real is not None else ():
            kind = "label" if section == "perceiver" else "label again"
            await self._reader(kind, perceiver).label_alike(prefix, texts)
            # A turn that is yet to be simulated is taken to be as long as the real one.
            await self._reader(kind, perceiver, is_unwritten=True).label_alike(
                prefix, [str(real)] * unwritten
            )
        if not self._only:
            await self._reader("label", cast.perceiver).label_alike(prefix[:-2], [prefix[-2].text])
            await self._reader("tactic", cast.perceiver).tactic(prefix)
        if later and real is not None:
            await self._reader("look ahead", cast.perceiver).label_with_hindsight(prefix, real, later)

    async def _simulate(self, name: str, probe: Probe) -> "str | _Unwritten | None":
        context = self._session
        own = context.settings.simulators[name]
        length = likely_tokens(probe.real_text or probe.situation.prefix[-2].text)
        asking = _Asking(context.dispatcher, rehearsal=self, kind=f"simulate {name}", reply_tokens=length)
        checking = _Asking(context.dispatcher, rehearsal=self, kind="label", reply_tokens=_LABEL_TOKENS)

        def asker(model: Model, is_fresh: bool = False) -> Ask:
            is_backbone = model is context.cast.simulators[name].model
            return (asking if is_backbone else checking).asker(model, [], is_fresh)

        asking.is_unwritten = own.is_fitted and self.is_fit_guessed
        reply = partial(
            self._players[name].reply, probe.conversation_id, probe.situation, probe_seed(context, probe)
        )
        turn = await reply(asker)
        if turn.status == "lost" and context.job.retry_lost and not asking.has_missed:
            await reply(partial(asker, is_fresh=True))
        return _Unwritten() if asking.has_missed or (turn.text and asking.is_unwritten) else turn.text

    def _reader(self, kind: str, perceiver: Perceiver, is_unwritten: bool = False) -> Reader:
        length = _TACTIC_TOKENS if kind == "tactic" else _LABEL_TOKENS
        asking = _Asking(
            self._session.dispatcher,
            rehearsal=self,
            kind=kind,
            reply_tokens=length,
            is_unwritten=is_unwritten,
        )
        return Reader(perceiver, asking, "", self._session.job.retry_lost and not is_unwritten)


class _Unwritten:
    """A simulated turn that the cache does not hold."""


@dataclass(kw_only=True)
class _Asking(Batch):
    """A batch whose questions go to the rehearsal, and never to a model."""

    rehearsal: Rehearsal
    kind: str
    reply_tokens: int
    is_unwritten: bool = False
    has_missed: bool = False

    def asker(self, model: Model, conversation_ids: Sequence[str], is_fresh: bool = False) -> Ask:
        return partial(self.rehearsal.ask, self, model, is_fresh)
