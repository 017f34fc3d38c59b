"""Which of an installation's private repositories a job may see."""

from dataclasses import dataclass, field

from bot.github import App, Gone
from store.tables import Job
from workspace.errors import Refused


@dataclass(frozen=True)
class JobAccess:
    """Admits a private dependency only if all of `Job.people` may read it.

    A build can print whatever it can read, and they can read what it prints.
    """

    github: App
    job: Job
    _admitted: dict[str, int | None] = field(default_factory=dict)

    @property
    def saw_private(self) -> bool:
        return any(self._admitted.values())

    def admit(self, name: str) -> int | None:
        if name not in self._admitted:
            self._admitted[name] = None if name == self.job.repository.lower() else self._ask(name)
        return self._admitted[name]

    def token(self, private: int | None) -> str:
        return self.github.read_token(self.job.installation_id, [private or self.job.repository_id])

    def _ask(self, name: str) -> int | None:
        job = self.job
        repo = self.github.repo(job.installation_id, name)
        # One message for every cause, so that it does not tell which private names exist.
        refusal = Refused(
            f"The dependency {name} is private or missing. A private one is fetched only if the "
            "App is installed on it, and all who opened or pushed to this pull request "
            f"({', '.join(job.people)}) may read it."
        )
        try:
            repository_id, private = repo.identity()
        except Gone:
            raise refusal from None
        if not private or repository_id == job.repository_id:
            return None
        if not (job.people and all(map(repo.may_read, job.people))):
            raise refusal
        return repository_id
