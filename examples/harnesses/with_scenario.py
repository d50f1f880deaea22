"""LangWatch Scenario, with a served simulator as its user: python with_scenario.py BASE_URL"""

import asyncio
import json
import sys

import scenario


class YourAgent(scenario.AgentAdapter):
    async def call(self, input: scenario.AgentInput) -> scenario.AgentReturnTypes:
        call = {"id": "call_1", "type": "function", "function": {"name": "look_up_stock", "arguments": "{}"}}
        return [
            {"role": "assistant", "content": "Are you still there my friend?", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "call_1", "content": "3 left"},
        ]


async def until_the_customer_stops(state: scenario.ScenarioState) -> scenario.ScenarioResult:
    """Scenario has no stop token of its own."""
    for _ in range(20):
        await scenario.user()(state)
        if "###STOP###" in state.last_user_message()["content"]:
            break
        await scenario.agent()(state)
    return await scenario.succeed()(state)


customer = scenario.UserSimulatorAgent(model="openai/walkaway", api_base=sys.argv[1], api_key="none")
result = asyncio.run(
    scenario.run(
        name="a sale",
        description="You want to look around.",
        agents=[YourAgent(), customer],
        script=[until_the_customer_stops],
        max_turns=25,
    )
)
print(json.dumps([message["content"] for message in result.messages if message["role"] == "user"]))
