"""The shop's own customer and agent, as callables."""


def customer(messages, profile):
    return (
        None if len(messages) > 5 else f"Call me {'deciding' if profile['plan'] == 'solo' else 'engaging'}."
    )


def agent(messages, profile):
    return None if len(messages) > 4 else "A word about the price?"
