import os

from workspace.folders import LockedFolders


async def test_shrinking_takes_the_least_recently_used_that_are_idle(tmp_path):
    folders = LockedFolders(tmp_path / "folders")
    for age, name in enumerate(["busy", "old", "new"]):
        async with folders.lock(name) as entry:
            (entry / "data").write_bytes(os.urandom(100_000))
        os.utime(entry, (age, age))
    async with folders.lock("busy") as busy:
        os.utime(busy, (0, 0))
        folders.shrink(250_000)
    assert sorted(entry.name for entry in folders.folder.glob("*/")) == ["busy", "new"]


async def test_removal_copes_with_locked_folders_and_follows_no_link(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/kept").touch()
    folders = LockedFolders(tmp_path / "folders")
    async with folders.lock("job") as entry:
        (entry / "locked").mkdir()
        (entry / "locked/link").symlink_to(tmp_path / "outside")
        (entry / "locked").chmod(0)
    folders.discard(lambda _: True)
    assert not list(folders.folder.iterdir())
    assert (tmp_path / "outside/kept").exists()
