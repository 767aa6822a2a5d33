"""Ansible ships a module as a zip of sources, and most of a module's time on a node goes to compiling them."""

from __future__ import annotations

import os
import sys
import zipimport


class _Importer(zipimport.zipimporter):
    def get_filename(self, fullname: str) -> str:
        """The standard one compiles the file just to learn its name, and then again to run it."""
        name = fullname.rpartition(".")[2]
        inside = os.path.join(name, "__init__.py") if self.is_package(fullname) else f"{name}.py"
        return os.path.join(self.archive, self.prefix, inside)


def compile_each_file_once() -> None:
    """For the packages that are imported from now on."""
    sys.path_hooks.insert(0, _Importer)
