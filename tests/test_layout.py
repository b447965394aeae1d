"""The architecture that docs/architecture.md describes."""

import ast
from pathlib import Path

import cbir

PACKAGE = Path(cbir.__file__).parent
# Each may import only those after it.
LAYERS = """
    __main__ cli web evaluation __init__ library browsing albums duplicates indexing search
    store sample methods models matching descriptors measures metadata workers images
    jobs records paths text assets errors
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


def test_only_the_store_speaks_sql_and_only_images_opens_pictures():
    for path, layer in modules():
        source = path.read_text(encoding="utf-8")
        assert layer == "store" or "db.execute" not in source, path
        assert layer == "images" or "Image.open(" not in source, path
