import tomllib
from pathlib import Path

import pytest

from prover.lean import lakefile

CONFIG = tomllib.loads("""
srcDir = "src"
moreLeanArgs = ["-DautoImplicit=false", "--tstack=1000"]

[[lean_lib]]
name = "Core"
weakLeanArgs = ["-D", "maxRecDepth=99"]

[[lean_lib]]
name = "Tests"
srcDir = "../test"
globs = "Unit.+"

[[lean_exe]]
name = "tool"
root = "App.Main"
""")


@pytest.mark.parametrize(
    ("file", "target"),
    [
        ("src/Core.lean", "+«Core»"),
        ("src/Core/a b/C.lean", "+«Core».«a b».«C»"),
        ("src/CoreMore.lean", None),
        ("test/Unit/A.lean", "+«Unit».«A»"),
        ("test/Unit.lean", None),
        ("src/App/Main.lean", "+«App».«Main»"),
        ("Core.lean", None),
    ],
)
def test_which_module_a_file_is(file, target):
    module = lakefile.module(CONFIG, Path("/p"), Path("/p", file))
    assert (module and module.target) == target


def test_options_on_the_command_line_count():
    module = lakefile.module(CONFIG, Path("/p"), Path("/p/src/Core.lean"))
    assert module.options == {"autoImplicit": False, "maxRecDepth": 99}
