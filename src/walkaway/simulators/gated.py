"""A willingness model draws the customer's move, and the backbone only puts it into words."""

import asyncio
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from walkaway.core.digest import seed_from
from walkaway.core.settings.kinds import SimulatorSettings
from walkaway.core.turns import LEAVING, MOVES, STAGES, SimulatedTurn, Situation, StageDraw, Turn
from walkaway.llm.calls import Model
from walkaway.perceivers.perceiver import Perceiver
from walkaway.simulators.fitted import (
    Asker,
    FitInputs,
    FittedSimulator,
    last_turns,
    quoting,
    seeded_random,
    sources_of,
)
from walkaway.simulators.fitting.cross_fit import Fit
from walkaway.simulators.fitting.demand import Demand, Stance
from walkaway.simulators.fitting.real_replies import RealReply
from walkaway.simulators.fitting.willingness import Willingness
from walkaway.simulators.forecast import Forecast, forecast_with, without_leaving
from walkaway.simulators.messages import OPENING
from walkaway.simulators.prompted import PromptedSimulator
from walkaway.simulators.template import PromptTemplate
from walkaway.text.amounts import with_highest_price
from walkaway.text.masking import mask

_EXAMPLES = 3
_CANDIDATES = 20
_SHORT_EXAMPLE = 80  # characters; a long one holds several stages, and a small model copies the wrong one
_CUE = 50  # characters of the agent turn that an example answers
_SURE_ENOUGH = 0.8  # the chance of the drawn stage at which no further draft is asked for


class GatedSettings(SimulatorSettings):
    is_fitted = True
    has_willingness_model = True

    tries: int | None = Field(None, ge=1, le=20)
    """How often to ask for a wording until the perceiver reads the drawn stage in it. By default once, unchecked."""
    drafts: int | None = Field(None, ge=1, le=20)
    """The most wordings to ask for, by default one. It keeps the one whose words are most like real replies of the
    drawn stage, and does not ask the perceiver.
    """
    history_turns: int | None = Field(None, ge=1)
    """How many of the last turns the backbone sees. By default it sees them all."""
    embeddings: bool | None = None
    """Set it to false to do without the sentence encoder, and so without a highest price, patience or any appraisal of
    the agent. With true, an audit's single turns use the encoder even if the perceiver is not the embedded one.
    """

    @property
    def most_tries(self) -> int:
        return max(self.tries or 1, self.drafts or 1)

    @property
    def is_checked(self) -> bool:
        return (self.tries or 1) > 1

    @property
    def has_drafts(self) -> bool:
        return (self.drafts or 1) > 1

    def build(self, model: Model, perceiver: Perceiver | None = None) -> FittedSimulator:
        writer = PromptedSimulator(model, PromptTemplate.built_in("gated"), self)
        return GatedSimulator(writer, self, perceiver)

    @model_validator(mode="after")
    def _has_no_leave_token(self) -> Self:
        if self.leave_token:
            raise ValueError(
                "a gated simulator leaves when its willingness model says so; remove leave_token"
            )
        return self

    @model_validator(mode="after")
    def _chooses_one_way(self) -> Self:
        if self.is_checked and self.has_drafts:
            raise ValueError("tries and drafts are two ways to choose a wording; remove one of them")
        return self


class GatedSimulator(FittedSimulator):
    model: Model
    can_leave = True

    def __init__(
        self, writer: PromptedSimulator, settings: GatedSettings, perceiver: Perceiver | None
    ) -> None:
        self.model, self.prompts = writer.model, writer.prompts
        self._writer = writer
        self._settings = settings
        # Other draws make other prompts, so a team that pays for its labels keeps its cached calls unless it opts in.
        is_free = bool(perceiver and perceiver.is_stand_in)
        self._reads_embeddings = is_free if settings.embeddings is None else settings.embeddings
        self._checker = perceiver if settings.is_checked else None
        # A model with one slot keeps only its last prompt, so a second try must follow the first.
        self._one_at_a_time: AbstractAsyncContextManager[Any] = (
            asyncio.Lock() if writer.model.concurrency == 1 else nullcontext()
        )

    def willingness(self, fit: Fit) -> Willingness:
        return fit.willingness(bool(self._settings.hidden_intent), self._reads_embeddings)

    def demand(self, fit: Fit) -> Demand | None:
        return None if self._settings.embeddings is False else fit.demand()

    def prepare(self, fit: Fit) -> None:
        if self.willingness(fit).embedding_weights:
            fit.embed()
            fit.appraisal()
        fit.payment()
        fit.replies.prepare()
        if self._settings.has_drafts:
            _ = fit.stage_words

    def forecast(self, situation: Situation, inputs: FitInputs) -> Forecast:
        fit, model = inputs.fit, self.willingness(inputs.fit)
        is_buyer = inputs.is_buyer if self._settings.hidden_intent else None
        embed = fit.embed() if model.embedding_weights else None
        chances = model.chances(situation, is_buyer, embed)
        stance = self._stance(situation, inputs, is_buyer)
        return forecast_with(fit, situation, chances, is_buyer, inputs.goal, bool(embed or stance), stance)

    def _stance(self, situation: Situation, inputs: FitInputs, is_buyer: bool | None) -> Stance | None:
        fit = inputs.fit
        if inputs.customer_seed is None or not ((demand := self.demand(fit)) and (embed := fit.embed())):
            return None
        reluctance = seeded_random(seed_from("reluctance", inputs.customer_seed)).random()
        if is_buyer is not None:
            reluctance = reluctance * fit.buyer_share if is_buyer else 1.0
        return demand.stance(situation, inputs.goal, reluctance, embed)

    async def _reply(self, situation: Situation, seed: int, asker: Asker, inputs: FitInputs) -> SimulatedTurn:
        fit, forecast = inputs.fit, inputs.forecast or self.forecast(situation, inputs)
        assert forecast.chances is not None
        chances = forecast.chances
        if inputs.tools and inputs.tools.must_stay:
            chances = without_leaving(chances)
            chances /= chances.sum()
        random = seeded_random(seed)
        move = MOVES[int(np.searchsorted(chances.cumsum()[:-1], random.random(), side="right"))]
        draw = StageDraw(chances.tolist(), fit.blind_chances.tolist(), move)
        if move == LEAVING:
            paying = forecast.chance_of_payment(LEAVING)
            return SimulatedTurn(
                "left", draw=draw, is_paying=None if paying is None else random.random() < paying
            )
        if inputs.tools:
            values = {"stage": move, "examples": 0, "goal": inputs.goal}
            turn = await self._writer.reply(situation, seed, asker(self.model), values, inputs.tools)
            return replace(turn, draw=replace(draw, tries=1))

        nearest = fit.replies.nearest(situation, _CANDIDATES, random, move)
        distinct = {reply.text: reply for reply in reversed(nearest)}
        nearest = [reply for reply in nearest if distinct[reply.text] is reply]
        examples = sorted(nearest, key=lambda reply: len(str(reply.text)) > _SHORT_EXAMPLE)[:_EXAMPLES]
        if stance := forecast.stance:
            # Other customers spoke of other things, and a backbone copies their sums.
            amount = stance.sum_to_accept if move == STAGES[-1] else stance.sum_to_bid
            examples = [replace(real, text=with_highest_price(str(real.text), amount)) for real in examples]
        quotes = sources_of(examples)
        if inputs.only_quotes:
            text = examples[0].text if examples else "…"
            return SimulatedTurn("answered", text, quotes=quotes, draw=replace(draw, is_copied=True))
        async with self._one_at_a_time:
            turn, tries = await self._word(
                situation, move, examples, inputs, seed, lambda model: quoting(asker(model), quotes)
            )
        is_copied = any(turn.text == example.text for example in examples)
        return replace(turn, quotes=quotes, draw=replace(draw, tries=tries, is_copied=is_copied))

    async def _word(
        self,
        situation: Situation,
        stage: str,
        examples: Sequence[RealReply],
        inputs: FitInputs,
        seed: int,
        asker: Asker,
    ) -> tuple[SimulatedTurn, int]:
        """The turn, and how many tries it took. Falling back on an example counts as one more."""
        shown = _after_examples(examples, last_turns(situation, self._settings.history_turns))
        values = {"stage": stage, "examples": len(examples), "goal": inputs.goal}
        most = self._settings.most_tries
        chance_of = partial(self._chance, stage, situation, inputs.fit, asker)
        drafts = []
        for number in range(1, most + 1):
            turn = await self._writer.reply(shown, seed_from(seed, number), asker(self.model), values)
            if most == 1 or turn.lost_reason == "call_failed" or turn.is_done:
                return turn, number
            if (chance := await chance_of(turn.text)) >= _SURE_ENOUGH:
                return turn, number
            drafts.append((chance, number, turn))
        for example in examples if self._checker else ():
            if await chance_of(example.text):
                return SimulatedTurn("answered", example.text), most + 1
        return max(drafts)[-1], most

    async def _chance(
        self, stage: str, situation: Situation, fit: Fit, asker: Asker, text: str | None
    ) -> float:
        """That these words are of this stage."""
        if text is None:
            return 0
        if self._checker is None:
            return fit.stage_words.chance(text, stage)
        label = await self._checker.label(situation.prefix, mask(text), asker(self._checker.model))
        # A turn that the perceiver cannot read gives no ground to ask again.
        return float(label.stage in (stage, None))


def _after_examples(examples: Sequence[RealReply], situation: Situation) -> Situation:
    """As earlier exchanges, the nearest last: a small model follows those far better than a list."""
    turns = []
    for example in reversed(examples):
        cue = example.agent_turn
        if len(cue) > _CUE:
            cue = cue[-_CUE:].split(" ", 1)[-1]
        turns += [Turn("agent", cue or OPENING), Turn("customer", str(example.text))]
    if not situation.prefix or situation.prefix[0].speaker == "customer":
        turns.append(Turn("agent", OPENING))
    return replace(situation, prefix=(*turns, *situation.prefix))
