"""What Lake reports about a project."""

import pytest

from prover.lean import lake


async def test_each_failing_module_gets_its_own_error(tmp_path):
    names = {"BA": "first", "B.A": "second", "A": "third"}
    roots = ", ".join(f'"{name}"' for name in names)
    lakefile = f'name = "shop"\n\n[[lean_lib]]\nname = "Shop"\nroots = [{roots}]\n'
    (tmp_path / "lakefile.toml").write_text(lakefile)
    (tmp_path / "B").mkdir()
    for name, unknown in names.items():
        # The pause puts the error of `A` after those of the modules whose names end as its does.
        pause = "#eval IO.sleep 2000\n" if name == "A" else ""
        (tmp_path / f"{name.replace('.', '/')}.lean").write_text(f"{pause}#check {unknown}x\n")
    project = await lake.Project.load(tmp_path)
    errors = await lake.failing(project.runner, project.modules.values())
    assert len(errors) == len(names)
    for name, error in errors.items():
        assert f"{names['.'.join(name)]}x" in error


async def test_a_lakefile_in_lean_is_translated_again_only_when_it_changes(tmp_path, monkeypatch):
    async def modules_with(library):
        config = f"import Lake\nopen Lake DSL\npackage shop\nlean_lib {library}\n"
        (tmp_path / "lakefile.lean").write_text(config)
        return {module.name for module in (await lake.Project.load(tmp_path)).modules.values()}

    for name in ("A", "B"):
        (tmp_path / f"{name}.lean").touch()
    assert await modules_with("A") == {("A",)}
    assert await modules_with("B") == {("B",)}
    monkeypatch.setattr(lake, "_translate", lambda *_: pytest.fail("It was translated again."))
    assert await modules_with("B") == {("B",)}
