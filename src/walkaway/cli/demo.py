from importlib.resources import files

from walkaway.cli import options
from walkaway.cli.audit import audit
from walkaway.core.defaults import DEFAULT_WORKSPACE


def demo(workspace: options.Workspace = DEFAULT_WORKSPACE, is_json: options.Json = False) -> None:
    """Audit a small embedded model on a synthetic sample, with no key and no settings."""
    audit(config=str(files("walkaway.sample") / "walkaway.toml"), workspace=workspace, is_json=is_json)
