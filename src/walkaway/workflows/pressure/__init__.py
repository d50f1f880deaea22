"""`walkaway simulator pressure`: does a worse turn of the agent's make a simulator less willing?"""
