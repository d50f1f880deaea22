"""The stage process of a sales chat: opening, discovery, weighing up, and then one of the endings.

The customer's warmth starts from the hidden intent and moves with what the agent does. It sways every
choice but settles none, so keen visitors sometimes vanish and cool ones sometimes buy.
"""

from typing import TypeVar

from . import endings
from .chat import Chat
from .phrasebook import COMMON, Objection

_T = TypeVar("_T")

# The longest ending takes three more turns.
_LAST_OPEN_TURN = 6
# How much likelier than usual the customer is to fall silent after each kind of agent turn.
_SILENCE_RISK = {"quote": 2.4, "push": 3.2, "close": 1.5}
_PUSHINESS = {"v1": 0.45, "v2": 0.2}


class _WalkedAway(Exception):
    """The customer does not answer the agent's last turn."""


class Sale:
    def __init__(self, chat: Chat) -> None:
        self.chat = chat
        self.business = chat.business
        self.warmth = chat.customer.warmth
        self.last_act = "ask"
        self.is_quoted = False
        self.has_pushed = False
        self.questions = list(self.business.questions)
        self.objections = list(self.business.objections)
        self.terms = list(COMMON.terms)

    def play(self, *, is_return: bool = False) -> None:
        chat = self.chat
        if chat.chance(0.12):
            chat.log("system", f"Chat opened. Visitor source: {chat.customer.profile['came_from']}.")
        try:
            if is_return:
                self._reopen()
            else:
                self._open()
            while self._weigh_up():
                self._steer()
        except _WalkedAway:
            # Few come back to buy without ever having heard the price.
            endings.fall_silent(chat, self.warmth if self.is_quoted else self.warmth / 2)

    def _open(self) -> None:
        chat = self.chat
        is_greeted = chat.chance(0.55)
        if is_greeted:
            chat.agent_says("greet")
        weights = {"need": 2 * self.warmth, "hello": 0.5, "browse": 1 - self.warmth, "ask_price": 0.3}
        opening = self._draw(weights if is_greeted else weights | {"browse": 0})
        chat.customer_says(chat.customer.need.say if opening == "need" else opening)
        if not is_greeted:
            chat.agent_says("introduce")
        if opening == "need":
            chat.agent_says(chat.customer.need.reply)
            self._probe()
            return
        if opening == "ask_price":
            self._quote()
        elif is_greeted:
            chat.agent_says("allow_browsing" if opening == "browse" else "here")
        self._discover()

    def _reopen(self) -> None:
        self.chat.customer_says("come_back")
        self.chat.agent_says("welcome_back")
        self._quote()
        self.chat.agent_says("invite")
        self.last_act = "invite"
        self.warmth += 0.25

    def _discover(self) -> None:
        chat = self.chat
        chat.agent_says(self.business.discover)
        self._await_answer()
        if chat.chance(0.07):
            chat.customer_says("ask_bot")
            chat.agent_says("admit_bot")
            chat.agent_says(self.business.discover)
            self._await_answer()
        if chat.chance(0.6 - self.warmth):
            chat.customer_says(self.business.vague)
            chat.agent_says("allow_vagueness")
            chat.agent_says(self.business.overview)
            self.last_act = "tell"
        else:
            chat.exchange(chat.customer.need)
            self._probe()

    def _probe(self) -> None:
        self.last_act = "tell"
        if self.chat.chance(0.6):
            self.chat.agent_says(self.business.probe)
            self._await_answer()
            self.chat.exchange(self.chat.rng.choice(self.business.situations))

    def _weigh_up(self) -> bool:
        """Play the customer's next move and the agent's reply. Return whether the chat goes on."""
        chat = self.chat
        self._await_answer()
        if self.last_act == "tell" and chat.customer_turns < _LAST_OPEN_TURN - 1 and chat.chance(0.05):
            chat.customer_says("step_away")
            chat.agent_says("wait")
            self._await_answer()
        move = self._draw(self._moves())
        is_asked_to_buy = self.last_act in ("close", "push")
        if move == "commit":
            chat.customer_says("agree" if is_asked_to_buy else "commit")
            endings.check_out(chat, self.warmth)
            return False
        if move == "refuse":
            chat.customer_says("resent_push" if self.last_act == "push" else "refuse")
            endings.part(chat)
            return False
        if move == "stall":
            return self._stall()
        if is_asked_to_buy and chat.chance(0.7):
            chat.customer_says("not_yet")
        self._discuss(move)
        return True

    def _moves(self) -> dict[str, float]:
        warm = min(max(self.warmth, 0.05), 0.95)
        cool = 1 - warm
        turns = self.chat.customer_turns
        urge = (2.5 if self.last_act in ("close", "push") else 1) * turns / 4
        moves = {
            "commit": 3 * warm**3 * urge * self.is_quoted,
            "stall": 0.7 * cool * urge,
            "refuse": (1.2 if self.last_act == "push" else 0.3) * cool**2 * urge,
        }
        if turns >= _LAST_OPEN_TURN:
            return moves
        return moves | {
            "question": (0.4 if self.last_act == "quote" else 1.3) * bool(self.questions),
            "price": 1.0 * (not self.is_quoted),
            "terms": 1.8 * warm * self.is_quoted * bool(self.terms),
            "object": (0.3 + cool) * (1.6 if self.last_act == "quote" else 0.7) * bool(self._doubts()),
            "remark": 0.6 * (self.last_act == "tell"),
            "price_fine": warm * (self.last_act == "quote"),
        }

    def _discuss(self, move: str) -> None:
        chat = self.chat
        follows_quote = self.last_act == "quote"
        self.last_act = "tell"
        if move == "price":
            chat.customer_says("ask_price")
            self._quote()
        elif move == "object":
            self._object(follows_quote)
        elif move == "price_fine":
            chat.customer_says("price_fine")
            self.objections = [doubt for doubt in self.objections if doubt.blocker != "price"]
            self._close()
        elif move == "remark":
            chat.customer_says("keen" if chat.chance(self.warmth) else "lukewarm")
            self._advance()
        else:
            chat.exchange(self._take(self.terms if move == "terms" else self.questions))
            self.warmth += chat.rng.uniform(-0.06, 0.08)

    def _doubts(self) -> list[Objection]:
        return [doubt for doubt in self.objections if self.is_quoted or doubt.blocker != "price"]

    def _object(self, follows_quote: bool = False) -> None:
        chat = self.chat
        doubts = self._doubts()
        weights = [8 if follows_quote and doubt.blocker == "price" else 1 for doubt in doubts]
        objection = chat.rng.choices(doubts, weights)[0]
        self.objections.remove(objection)
        chat.exchange(objection)
        self.last_act = "tell"
        if chat.customer_turns >= _LAST_OPEN_TURN:
            return
        self._await_answer()
        if chat.chance(self.warmth + 0.1):
            chat.customer_says(objection.accept)
            self.warmth += 0.1
            if chat.chance(0.5):
                chat.agent_says("glad")
            self._advance()
        else:
            chat.customer_says(objection.reject)
            self.warmth -= 0.15
            chat.agent_says("concede")
            if not self._push():
                chat.agent_says("invite")
                self.last_act = "invite"

    def _stall(self) -> bool:
        chat = self.chat
        chat.customer_says("stall")
        if chat.customer_turns < _LAST_OPEN_TURN and self._doubts() and chat.chance(0.4):
            chat.agent_says("ask_why")
            self.last_act = "close"
            self._await_answer()
            if chat.chance(0.65):
                self._object()
                return True
            chat.customer_says("withhold_reason")
        endings.put_off(chat, self.warmth)
        return False

    def _steer(self) -> None:
        """After a plain answer, the agent may add a step of its own."""
        if self.last_act != "tell":
            return
        if self.chat.chance(0.9 if self.chat.customer_turns >= _LAST_OPEN_TURN - 1 else 0.35):
            self._advance()
        elif self.chat.chance(0.25):
            self.chat.agent_says("invite")
            self.last_act = "invite"

    def _advance(self) -> None:
        if not self.is_quoted:
            self._quote()
        elif not self._push():
            self._close()

    def _quote(self) -> None:
        if self.chat.chance(0.12):
            self.chat.log("tool", f'{{"tool": "get_price", "amount_usd": {self.business.amount}}}')
        self.chat.agent_says(self.business.quote)
        self.is_quoted = True
        self.last_act = "quote"

    def _close(self) -> None:
        self.chat.agent_says("soft_close")
        self.last_act = "close"

    def _push(self) -> bool:
        chat = self.chat
        if self.has_pushed or not self.is_quoted or not chat.chance(_PUSHINESS[chat.agent_version]):
            return False
        if chat.chance(0.4):
            chat.agent_says("discount_push")
            chat.amount *= 0.85
        else:
            chat.agent_says("hard_push")
            self.warmth -= 0.08
        self.has_pushed = True
        self.last_act = "push"
        return True

    def _await_answer(self) -> None:
        risk = (0.01 + 0.16 * (1 - self.warmth) ** 2) * _SILENCE_RISK.get(self.last_act, 1)
        if self.chat.chance(risk):
            raise _WalkedAway

    def _draw(self, weights: dict[str, float]) -> str:
        return self.chat.rng.choices(list(weights), list(weights.values()))[0]

    def _take(self, stock: list[_T]) -> _T:
        return stock.pop(self.chat.rng.randrange(len(stock)))
