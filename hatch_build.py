"""Restrict the wheel to the Python version in `.python-version`.

`requires-python` is not sufficient: uv ignores its upper bound, and pip's error does not say how to proceed.
"""

import sys
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PythonVersionHook(BuildHookInterface):
    def initialize(self, version, build_data):
        required_version = Path(self.root, ".python-version").read_text().strip()
        running_version = f"{sys.version_info.major}.{sys.version_info.minor}"
        if running_version != required_version:
            sys.exit(
                f"tagsmith requires Python {required_version}, not {running_version}: in a clone, run "
                f"`uv tool install --python {required_version} .` (uv downloads that version if necessary) "
                f"or `python{required_version} -m pip install .`"
            )
        # With the default tag, py3-none-any, uv installs a built or cached wheel under any later Python.
        build_data["tag"] = f"cp{required_version.replace('.', '')}-none-any"
