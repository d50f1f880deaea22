"""The audit's plan, and the steps that turn labelled probes into figures and a verdict."""
