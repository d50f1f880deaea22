"""The pressure tests: pairs of moments that differ in one turn of the agent's."""
