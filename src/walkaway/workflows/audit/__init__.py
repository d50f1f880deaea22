"""`walkaway audit`: turns labelled probes into figures and a verdict."""
