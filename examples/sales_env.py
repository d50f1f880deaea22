"""A Gymnasium environment in which an agent sells to a fitted simulator. It needs `pip install gymnasium`.

python examples/sales_env.py ours.simulator.json "Would you like to order now?"
"""

import sys
from typing import Any

import gymnasium

import walkaway


class AnyText(gymnasium.spaces.Text):
    """Gymnasium's own space holds only a fixed set of characters."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class SalesEnv(gymnasium.Env[str, str]):
    """An action is the agent's turn, and an observation is the customer's. The reward is the sale's price."""

    def __init__(self, customer: Any, goal: str | None = None, max_turns: int = 10) -> None:
        self.action_space, self.observation_space = AnyText(2000), AnyText(2000)
        self._customer, self._options = customer, {"goal": goal, "max_turns": max_turns}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        self._seed, self._profile = int(self.np_random.integers(2**31)), (options or {}).get("profile")
        self._messages: list[dict[str, str]] = []
        return self._answer_to("Hello! How can I help?").text or "", {}

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        answer = self._answer_to(action.strip() or "...")
        is_cut_off = answer.outcome == "cut_off"
        is_over = answer.outcome is not None and not is_cut_off
        # A sale after a turn unlike any in the logs is a guess, and an agent in training would seek those out.
        is_sale = answer.outcome == "bought" and not answer.flags
        reward = (answer.price or 1) if is_sale else 0  # logs with no money give no price
        info = {"outcome": answer.outcome, "flags": answer.flags}
        return answer.text or "", float(reward), is_over, is_cut_off, info

    def _answer_to(self, turn: str) -> Any:
        self._messages.append({"role": "assistant", "content": turn})
        answer = self._customer.answer(self._messages, self._profile, seed=self._seed, **self._options)
        self._messages.append({"role": "user", "content": answer.text or ""})
        return answer


def mean_reward(env: SalesEnv, pitch: str, episodes: int = 10) -> float:
    """Of an agent that always says the same. Put your policy in its place."""
    total = 0.0
    for seed in range(episodes):
        env.reset(seed=seed)
        is_over = is_cut_off = False
        while not (is_over or is_cut_off):
            _, reward, is_over, is_cut_off, _ = env.step(pitch)
            total += reward
    return total / episodes


if __name__ == "__main__":
    with walkaway.load_simulator(sys.argv[1]) as simulator:
        print(f"Mean reward: {mean_reward(SalesEnv(simulator), sys.argv[2]):.2f}")
