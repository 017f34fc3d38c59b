"""Goals for the refuter, from Lean text."""

import subprocess

from prover.document.elaborate import elaborate


async def declarations(session, source):
    """The unfinished declarations of a file that compiles, by name."""
    document = await elaborate(session, source, source.path.read_text())
    assert [m.text for m in document.messages if m.is_error] == []
    return {d.name: d for d in document.declarations if d.unfinished}


def plain_lean(source):
    """What `lean` prints for a file that compiles."""
    done = subprocess.run(["lean", source.path], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    return done.stdout
