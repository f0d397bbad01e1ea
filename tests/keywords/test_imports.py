"""The modules that every command imports defer their slow dependencies."""

import subprocess
import sys


def test_field_names_and_table_readers_import_no_parser():
    code = "import sys, tagsmith.keywords.marking, tagsmith.keywords.digikam; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert {"tagsmith.keywords.xmp", "tagsmith.keywords.sheets"} <= set(modules)
    assert {"lxml", "charset_normalizer", "openpyxl"}.isdisjoint(modules)
