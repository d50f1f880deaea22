"""`walkaway simulator pressure`: does a worse turn of the agent make a simulator less willing?"""
