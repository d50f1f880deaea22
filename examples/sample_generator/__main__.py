"""Write the sample into the package."""

from pathlib import Path

from .files import render_files

SAMPLE = Path(__file__).parents[2] / "src" / "walkaway" / "sample"

for name, content in render_files().items():
    (SAMPLE / name).write_bytes(content)
    print(f"Wrote {SAMPLE / name}")
