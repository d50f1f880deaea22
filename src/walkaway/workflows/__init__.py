"""The steps and the result of each command, free of Prefect and of any display."""
