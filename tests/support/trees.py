"""Node file trees for tests, stacked from the layers in tests/cases/layers.yml."""

import os
from pathlib import Path

import yaml

CASES = Path(__file__).parents[1] / "cases"
LAYERS = yaml.safe_load((CASES / "layers.yml").read_text(encoding="utf-8"))
PROGRAM = {"program": True}


def load_cases(name):
    return yaml.safe_load((CASES / f"{name}.yml").read_text(encoding="utf-8"))


def node_cases():
    """The cases of every file in tests/cases that describes nodes."""
    files = (load_cases(path.stem) for path in sorted(CASES.glob("*.yml")))
    return {name: case for cases in files for name, case in cases.items() if "layers" in case}


def write_tree(root, files):
    """A value is text, bytes, {"link": target}, PROGRAM, {"program": text or bytes}, or None for an absent file."""
    for name, value in files.items():
        path = Path(root, name.lstrip("/"))
        if path.is_symlink() or path.is_file():
            path.unlink()
        if value is None:
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(value, (str, bytes)):
            path.write_bytes(value if isinstance(value, bytes) else value.encode())
        elif "link" in value:
            path.symlink_to(value["link"])
        else:
            content = b"" if value["program"] is True else value["program"]
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            path.chmod(0o755)
    return Path(root)


def build_node(root, layers, packages=None, files=None, **_other_case_keys):
    versions = {"systemd": "252.39", **(packages or {})}
    stanzas = [f"Package: {name}\nStatus: install ok installed\nVersion: {v}-1\n" for name, v in versions.items()]
    stacked = {path: value for layer in layers for path, value in LAYERS[layer].items()}
    return write_tree(root, {**stacked, "/var/lib/dpkg/status": "\n".join(stanzas), **(files or {})})


def read_tree(root):
    """Bytes of every file and target of every link, without the collection's own state."""
    found = {}
    for folder, folders, names in os.walk(root):
        for path in (Path(folder, name) for name in folders + names):
            key = "/" + path.relative_to(root).as_posix()
            if key.startswith("/var/lib/nodeready/") or key == "/etc/.pwd.lock":
                continue
            if path.is_symlink():
                found[key] = {"link": os.readlink(path)}
            elif path.is_file():
                found[key] = path.read_bytes()
    return found
