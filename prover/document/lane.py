"""A Lean process that holds a file, and the parts of the file that it can be asked for."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from prover.document.elaborate import elaborate
from prover.document.model import Declaration, Document
from prover.errors import Interrupted
from prover.lean.project import Source
from prover.lean.session import Session


@dataclass(frozen=True, eq=False)
class Lane:
    """A Lean process that holds the file as it was read, perhaps only down to its last hole."""

    session: Session
    source: Source
    document: Document
    _parts: dict[int | None, Lane] = field(default_factory=dict, init=False)

    async def whole(self) -> Lane:
        """The same process, with the file read to its end."""
        return self if self.document.rest is None else await self._part(0, None)

    async def down_to(self, declaration: Declaration) -> Lane:
        """The same process, with the file cut off below a declaration.

        After a kill, only that much has to be elaborated again to get its goals back.
        """
        if declaration.keyword == self.document.declarations[-1].keyword:
            return self
        return await self._part(declaration.line, declaration.line)

    async def catch_up(self, declaration: Declaration) -> None:
        """If the process was killed, have the next one elaborate the file down to a declaration."""
        base, lines = self.document, (declaration.end_line + 1, declaration.line)
        with suppress(Interrupted):
            part = await elaborate(self.session, self.source, base.text, base=base, lines=lines)
            await self.session.forget([part.id])

    async def _part(self, first: int, last: int | None) -> Lane:
        if last not in self._parts:
            base = self.document
            part = await elaborate(
                self.session, self.source, base.text, base=base, lines=(first, last)
            )
            part = replace(part, seconds=base.seconds + part.seconds)
            self._parts[last] = Lane(self.session, self.source, part)
        return self._parts[last]
