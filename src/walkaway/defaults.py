"""Default paths and variables' names, apart from the rest so that `--help` can show them without loading anything."""

DEFAULT_CONFIG = "walkaway.toml"
DEFAULT_WORKSPACE = ".walkaway"

CONFIG_VARIABLE = "WALKAWAY_CONFIG"
WORKSPACE_VARIABLE = "WALKAWAY_WORKSPACE"
PASSWORD_VARIABLE = "WALKAWAY_SERVER_PASSWORD"
