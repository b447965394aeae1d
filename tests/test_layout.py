"""The architecture that docs/architecture.md describes."""

import ast
import re
from pathlib import Path

import cbir
from cbir.assets import ASSETS
from cbir.methods import METHODS

PACKAGE = Path(cbir.__file__).parent
# Each may import only those after it.
LAYERS = """
    __main__ cli web evaluation __init__ library browsing phrases albums duplicates indexing search
    store sample methods models matching descriptors measures metadata workers images
    typecheck signals jobs records paths periods text assets errors
""".split()  # noqa: SIM905


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def modules():
    for path in PACKAGE.rglob("*.py"):
        yield path, path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_imports_point_one_way():
    for path, layer in modules():
        for name in imported(path):
            if name.startswith("cbir."):
                target = name.split(".")[1]
                target = target if target in LAYERS else "__init__"
                assert LAYERS.index(target) >= LAYERS.index(layer), f"{path} imports {name}"


def test_only_the_store_speaks_sql():
    for path, layer in modules():
        assert layer == "store" or "db.execute" not in path.read_text(encoding="utf-8"), path


def used(path):
    """What a module imports, and each `name.attribute` in it."""
    yield from imported(path)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Attribute):
            yield ast.unparse(node)


def modules_that_use(pattern):
    return {path for path, _ in modules() if any(re.search(pattern, name) for name in used(path))}


def test_only_images_opens_pictures():
    decoders = (
        r"Image\.open$|ImageFile\b|_factory$|^(pillow_|rawpy|imagecodecs|tifffile)|imread|imdecode"
    )
    assert {path.parent.name for path in modules_that_use(decoders)} == {"images"}


def test_one_module_knows_numkong():
    assert [path.name for path in modules_that_use("^numkong")] == ["kernels.py"]


def test_nothing_outside_methods_branches_on_a_methods_name():
    for path, layer in modules():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Compare | ast.MatchValue) and layer != "methods":
                texts = {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}
                assert texts.isdisjoint(METHODS), f"{path}:{node.lineno}"
    for path in (ASSETS / "templates").rglob("*.html"):
        comparison = rf"(==|!=| in) [(\[]?[\"']({'|'.join(METHODS)})[\"']"
        assert not re.search(comparison, path.read_text(encoding="utf-8")), path
