"""One conversation as it is written: its messages, its clock and the payments that it leads to."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from .customer import Customer
from .phrasebook import COMMON, PEOPLE, Exchange

# A key into the common lines, or the alternatives themselves.
Lines = str | list[str]


@dataclass(frozen=True)
class Message:
    role: str
    content: str
    sent_at: datetime


@dataclass
class Payment:
    paid_at: datetime
    amount: float
    status: str
    names_conversation: bool


class Chat:
    def __init__(self, customer: Customer, started_at: datetime, agent_version: str, rng: Random) -> None:
        self.customer = customer
        self.business = customer.business
        self.agent_version = agent_version
        self.rng = rng
        self.clock = started_at
        self.amount = float(self.business.amount)
        self.messages: list[Message] = []
        self.payments: list[Payment] = []
        self.customer_turns = 0
        self._agent_name = rng.choice(PEOPLE.agents)
        self._said: set[str] = set()

    @property
    def purchase(self) -> Payment | None:
        return next((paid for paid in self.payments if paid.status == "succeeded" and paid.amount), None)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def agent_says(self, lines: Lines, *, after_seconds: int = 3) -> None:
        alternatives = COMMON.agent[lines] if isinstance(lines, str) else lines
        line = self.rng.choice([line for line in alternatives if line not in self._said] or alternatives)
        self._said.add(line)
        self._write("assistant", line, self.rng.randint(after_seconds, 4 * after_seconds))

    def customer_says(self, lines: Lines) -> None:
        alternatives = COMMON.customer[lines] if isinstance(lines, str) else lines
        speakers = [message.role for message in self.messages if message.role in ("user", "assistant")]
        self.customer_turns += speakers[-1:] != ["user"]
        self._write("user", self.customer.word(alternatives, self.rng), self.rng.randint(8, 110))

    def exchange(self, exchange: Exchange) -> None:
        self.customer_says(exchange.say)
        self.agent_says(exchange.reply)

    def log(self, role: str, content: str) -> None:
        self.clock += timedelta(seconds=1)
        self.messages.append(Message(role, content, self.clock))

    def pay_now(self, status: str) -> None:
        self.clock += timedelta(seconds=self.rng.randint(60, 240))
        self.payments.append(Payment(self.clock, self.amount, status, self.chance(0.8)))

    def pay_later(self) -> None:
        hours = self.rng.randint(1, 10) if self.chance(0.5) else self.rng.randint(20, 120)
        delay = timedelta(hours=hours, seconds=self.rng.randrange(3600))
        # Someone who comes back through the site, not the chat's link, is known only as a customer.
        self.payments.append(Payment(self.clock + delay, self.amount, "succeeded", self.chance(0.25)))

    def _write(self, role: str, line: str, seconds: int) -> None:
        text = line.format(
            agent=self._agent_name,
            business=self.business.name,
            link=self.business.link,
            amount=f"{self.amount:.2f}",
            email=self.customer.email,
            phone=self.customer.phone,
        )
        self.clock += timedelta(seconds=seconds)
        last = self.messages[-1] if self.messages else None
        if last and last.role == role and last.content[-1] in ".!?" and seconds < 60 and self.chance(0.6):
            text = f"{self.messages.pop().content} {text}"
        self.messages.append(Message(role, text, self.clock))
