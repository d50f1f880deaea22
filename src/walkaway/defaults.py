"""Default paths, apart from the rest so that `--help` can show them without loading anything."""

DEFAULT_CONFIG = "walkaway.toml"
DEFAULT_WORKSPACE = ".walkaway"
