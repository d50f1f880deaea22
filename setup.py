"""pyproject.toml can find packages or map folders to them, but not both."""

from setuptools import find_packages, setup

BESIDE_SRC = ("expectations", "flows", "sql", "tasks")

setup(
    packages=[
        *find_packages("src"),
        *(f"walkaway.{name}" for name in BESIDE_SRC),
    ],
    package_dir={"walkaway": "src/walkaway", **{f"walkaway.{name}": name for name in BESIDE_SRC}},
)
