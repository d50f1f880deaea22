"""DeepEval's conversation simulator, with a served simulator as its user: python with_deepeval.py BASE_URL"""

import json
import sys

from deepeval.dataset import ConversationalGolden
from deepeval.models import GPTModel
from deepeval.simulator import ConversationSimulator
from deepeval.test_case import Turn


def your_agent(input: str) -> Turn:
    return Turn(role="assistant", content="Are you still there my friend?")


customer = GPTModel(
    model="walkaway", base_url=sys.argv[1], api_key="none", cost_per_input_token=0, cost_per_output_token=0
)
# With an expected outcome, DeepEval asks after each exchange whether to stop. It is told yes once the customer has.
golden = ConversationalGolden(scenario="You want to look around.", expected_outcome="The customer is done.")
simulator = ConversationSimulator(model_callback=your_agent, simulator_model=customer)
(case,) = simulator.simulate([golden], max_user_simulations=20)
print(json.dumps([turn.content for turn in case.turns if turn.role == "user"]))
