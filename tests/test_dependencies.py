"""What the code imports is declared, and what is declared is pinned."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

CHECKOUT = Path(__file__).parents[1]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]


def declared(*extras):
    groups = [PROJECT["dependencies"], *(EXTRAS[extra] for extra in extras)]
    return [Requirement(line) for group in groups for line in group]


def imported(folder):
    for path in (CHECKOUT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_all_that_is_imported_is_declared():
    providers = packages_distributions() | {"faiss": ["faiss-cpu"]}  # which may not be installed
    known = {*sys.stdlib_module_names, "cbir", "tests", "benchmarks"}
    for folder, extras in [("cbir", []), ("tests", EXTRAS), ("benchmarks", EXTRAS)]:
        names = {canonicalize_name(requirement.name) for requirement in declared(*extras)}
        for module in set(imported(folder)) - known:
            distributions = set(map(canonicalize_name, providers.get(module, [module])))
            assert distributions & names, f"{folder} imports {module}"


def test_all_that_is_declared_is_pinned_within_its_range():
    lines = (CHECKOUT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines]
    assert not any(pin.url for pin in pins)
    for wanted in declared(*EXTRAS):
        name = canonicalize_name(wanted.name)
        versions = [exact.version for pin in pins if pin.name == name for exact in pin.specifier]
        assert name == "torch" or any(wanted.specifier.filter(versions)), f"make pins for {name}"
