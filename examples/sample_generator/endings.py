"""How a sales chat ends, and whether money follows."""

from datetime import timedelta

from .chat import Chat, Payment

_MAX_CUSTOMER_TURNS = 9


def fall_silent(chat: Chat, warmth: float) -> None:
    if chat.chance(0.3):
        chat.agent_says("nudge", after_seconds=120)
    if chat.chance(0.1):
        chat.clock += timedelta(minutes=30)
        chat.log("system", "Chat closed after 30 minutes without activity.")
    _maybe_buy_later(chat, warmth)


def part(chat: Chat) -> None:
    chat.agent_says("let_go")
    if chat.chance(0.25):
        chat.customer_says("farewell")


def put_off(chat: Chat, warmth: float) -> None:
    if chat.chance(0.5):
        part(chat)
    else:
        _ask_for_contact(chat, warmth)
    _maybe_buy_later(chat, warmth)


def check_out(chat: Chat, warmth: float) -> None:
    if chat.chance(0.25):
        chat.log("tool", '{"tool": "create_checkout", "result": "link ready"}')
    chat.agent_says("send_link")
    routes = {_pay: 56, _promise_to_pay: 22, _abandon: 9, _be_declined: 9, _stay_pending: 4}
    chat.rng.choices(list(routes), list(routes.values()))[0](chat, warmth)


def _ask_for_contact(chat: Chat, warmth: float) -> None:
    by_email = chat.chance(0.65)
    chat.agent_says("offer_email" if by_email else "offer_call")
    if chat.chance(warmth + 0.1):
        chat.customer_says("give_email" if by_email else "give_phone")
        chat.agent_says("contact_noted")
    elif chat.chance(0.5):
        chat.customer_says("decline_contact")
        chat.agent_says("let_go")


def _maybe_buy_later(chat: Chat, warmth: float) -> None:
    if chat.chance(0.5 * warmth**2):
        chat.pay_later()


def _pay(chat: Chat, warmth: float) -> None:
    if chat.chance(0.1):
        chat.customer_says("paste_card")
        chat.agent_says("refuse_card")
    chat.pay_now("succeeded")
    if chat.chance(0.3):
        chat.log("system", f"Payment of ${chat.amount:.2f} received.")
    if chat.chance(0.7):
        chat.customer_says("paid")
    chat.agent_says("confirm_payment")
    if chat.customer_turns < _MAX_CUSTOMER_TURNS and chat.chance(warmth / 2):
        chat.customer_says("thanks")


def _promise_to_pay(chat: Chat, warmth: float) -> None:
    chat.customer_says("pay_later")
    chat.agent_says("link_keeps")
    if chat.chance(warmth):
        chat.pay_later()


def _abandon(chat: Chat, warmth: float) -> None:
    if chat.chance(0.7):
        # The checkout page verifies a card with a charge of nothing.
        chat.payments.append(Payment(chat.clock + timedelta(seconds=90), 0, "succeeded", True))
    fall_silent(chat, warmth)


def _be_declined(chat: Chat, warmth: float) -> None:
    chat.pay_now("failed")
    chat.customer_says("declined")
    chat.agent_says("retry_payment")
    if chat.chance(0.7 * warmth):
        chat.pay_now("succeeded")
        chat.customer_says("paid")
        chat.agent_says("confirm_payment")
    elif chat.chance(0.6):
        chat.customer_says("give_up")
        chat.agent_says("link_keeps")


def _stay_pending(chat: Chat, _warmth: float) -> None:
    chat.pay_now("pending")
    chat.customer_says("still_processing")
    chat.agent_says("payment_pending")
