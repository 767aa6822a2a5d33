"""In a process of its own, since it changes how Python imports."""

import subprocess
import sys
import zipfile

from ansible_collections.nodeready.k8s.plugins.module_utils._core import zip_import

FILES = {"outer/__init__.py": "", "outer/inner/__init__.py": "BASE = 4", "outer/inner/leaf.py": "from . import BASE"}
PROGRAM = """
import runpy, sys
compiled = []
sys.addaudithook(lambda event, arguments: event == "compile" and compiled.append(str(arguments[1])))
helper = runpy.run_path(sys.argv[1])
helper["compile_each_file_once"]()
sys.path.insert(0, sys.argv[2])
import outer.inner.leaf as leaf
print(leaf.BASE, leaf.__file__, *(each for each in compiled if each.startswith(sys.argv[2])), sep="\\n")
"""


def test_each_file_of_a_zip_is_compiled_once_and_keeps_its_name(tmp_path):
    archive = tmp_path / "payload.zip"
    with zipfile.ZipFile(archive, "w") as payload:
        for name, text in FILES.items():
            payload.writestr(name, text)
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM, zip_import.__file__, archive], text=True)
    assert printed.splitlines() == ["4", f"{archive}/outer/inner/leaf.py", *(f"{archive}/{name}" for name in FILES)]
