"""The tools of the shop's tasks."""


def set_plan(state):
    """Move the customer to the family plan."""
    state["plan"] = "family"
    return "The plan is changed."


def confirm(state):
    """Confirm your order."""
    state["is_confirmed"] = True
    return "It is confirmed."
