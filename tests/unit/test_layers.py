"""Imports point one way along the pipeline, and what runs on a node needs nothing but the standard library."""

import ast
import re
import sys
from graphlib import TopologicalSorter
from pathlib import Path

PLUGINS = Path(__file__).parents[2] / "plugins"


def imports_of(path):
    """Each as the parts of its name; one of ours starts with the folder under plugins/."""
    package = path.relative_to(PLUGINS).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            yield from ((*base, *filter(None, (node.module or "").split(".")), alias.name) for alias in node.names)


def test_no_packages_import_each_other():
    graph = {}
    for path in PLUGINS.glob("*_utils/**/*.py"):
        part = path.relative_to(PLUGINS).with_suffix("").parts[:2]
        graph.setdefault(part, set()).update({name[:2] for name in imports_of(path)} - {part})
    order = [name for folder, name in filter(graph.get, TopologicalSorter(graph).static_order()) if "plugin" in folder]
    pipeline = ["_formats", "_components", "_checks", "_plan", "_edits", "_operations"]
    assert [name for name in order if name in pipeline] == pipeline


def test_node_code_imports_only_itself_and_the_standard_library():
    paths = [*PLUGINS.glob("module_utils/**/*.py"), *PLUGINS.glob("modules/*.py")]
    roots = {name[0] for path in paths for name in imports_of(path)}
    assert roots - sys.stdlib_module_names == {"ansible", "module_utils"}


def test_the_manual_has_a_place_for_every_folder():
    manual = (PLUGINS.parent / "docs/architecture.md").read_text()
    for parent in ("", "module_utils", "plugin_utils", "plugin_utils/_components"):
        table = manual.partition(f"| Folder of `{(PLUGINS / parent).name}/`")[2].partition("\n\n")[0]
        listed = set(re.findall(r"`(\w+)/`", table))
        folders = {path.parent.name for path in (PLUGINS / parent).glob("*/*.py")}
        assert listed == folders - {"module_utils", "plugin_utils"}
