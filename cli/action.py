"""The steps of `action.yml`. Only `review` runs the project's code, and it has no token."""

import base64
import contextlib
import hashlib
import json
import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from git import Git, GitCommandError

import prover
from bot.markdown import block
from prover.errors import InputError, LemmabotError

_LEVELS = {"failure": "error", "warning": "warning", "notice": "notice"}
_MAX_SUMMARY_BYTES = 1_000_000
_IDENTITY = {
    "NAME": "github-actions[bot]",
    "EMAIL": "41898282+github-actions[bot]@users.noreply.github.com",
}


def fetch() -> None:
    """Fetch the history that the review needs. Gives `head` only if proofs are to be pushed."""
    event, name, git = _event(), os.environ["GITHUB_EVENT_NAME"], _git(token=True)
    if (wanted := _input("commit").lower()) not in ("true", "false"):
        raise InputError("The input `commit` must be true or false.")
    head = ""
    if name == "pull_request":
        pull = event["pull_request"]
        branch, repository = pull["base"]["ref"], pull["head"]["repo"]
        own = repository and repository["id"] == pull["base"]["repo"]["id"]
        head = pull["head"]["sha"] if own and wanted == "true" else ""
    elif name == "merge_group":
        branch = event["merge_group"]["base_ref"].removeprefix("refs/heads/")
    else:
        # Under `pull_request_target`, a fork's code would run beside the repository's secrets.
        raise InputError(f"lemmabot runs on `pull_request` and `merge_group`, not on `{name}`.")
    shallow = git.rev_parse("--is-shallow-repository") == "true"
    refs = [f"+refs/heads/{branch}:refs/lemmabot/base", git.rev_parse("HEAD")]
    if head:
        refs.append(head)
    git.fetch("--quiet", "--no-tags", "origin", *refs, unshallow=shallow)
    _output(base=git.rev_parse("refs/lemmabot/base"), head=head, key=_cache_key(git))


def review() -> None:
    """Write the job's summary and annotations. The verdict is left to `finish`."""
    command = [sys.executable, "-I", "-m", "cli", "review", "--json", f"--base={_input('base')}"]
    command += [f"--{name}={_input(name)}" for name in ("budget", "deadline") if _input(name)]
    who = {f"GIT_{role}_{k}": v for role in ("AUTHOR", "COMMITTER") for k, v in _IDENTITY.items()}
    if _input("head"):
        command.append("--commit")
    saved = Path(os.environ["RUNNER_TEMP"], "lemmabot-report.json")
    with _at(_input("head")), _as_text():
        errors = _run(command, env=who | os.environ, output=saved)
        if not (printed := saved.read_bytes()):
            _summarise(f"### lemmabot: Could not finish\n\n{block(errors[-4000:], 'text')}\n")
            raise InputError(errors.strip().rpartition("\n")[2].removeprefix("lemmabot: "))
        report = json.loads(printed)
        print(report["summary"])
    _summarise(report["summary"])
    for each in report["annotations"]:
        where = {"file": each["path"], "line": each["start_line"], "title": each["title"]}
        _command(_LEVELS[each["annotation_level"]], each["message"], **where)
    cached = Path(os.environ["LEMMABOT_CACHE_DIR"], "bridges").exists()
    _output(conclusion=report["conclusion"], commit=report["commit"] or "", report=str(saved))
    _output(cached=str(cached).lower())


def finish() -> None:
    """Push the proofs, unless the branch has moved on, and fail if the check would."""
    if made := _input("made"):
        head = _event()["pull_request"]["head"]
        branch = f"refs/heads/{head['ref']}"
        # The commit's parent is that head, so this only ever adds to the branch.
        unmoved = f"--force-with-lease={branch}:{head['sha']}"
        try:
            _git(token=True).push("--quiet", unmoved, "origin", f"{made}:{branch}")
        except GitCommandError as error:
            advice = "The branch may have moved, or the workflow may lack `contents: write`."
            _summarise(f"\n**The commit was not pushed.** {advice}\n")
            raise InputError(f"The proofs were not pushed. {advice}{error.stderr}") from None
    if _input("conclusion") not in ("success", "neutral"):
        raise InputError("The check fails. The job's summary says why.")


def _run(command: list[str], *, env: dict[str, str], output: Path) -> str:
    """Run `command` into `output`. Its standard error is printed as it comes, and returned."""
    lines = []
    with (
        output.open("wb") as out,
        subprocess.Popen(
            command, env=env, stdout=out, stderr=subprocess.PIPE, encoding="utf-8"
        ) as process,
    ):
        assert process.stderr
        for line in process.stderr:
            print(line, end="", flush=True)
            lines.append(line)
    return "".join(lines)


@contextlib.contextmanager
def _at(commit: str) -> Iterator[None]:
    """Check out `commit`, if one is given, and leave later steps the checkout that they expect."""
    if not commit:
        yield
        return
    git = _git(token=False)
    branch = git.symbolic_ref("-q", "--short", "HEAD", with_exceptions=False)
    before = branch or git.rev_parse("HEAD")
    git.checkout("--quiet", "--detach", commit)
    try:
        yield
    finally:
        git.checkout("--quiet", before, "--")


@contextlib.contextmanager
def _as_text() -> Iterator[None]:
    """Keep the runner from obeying `::command::` lines in what is printed inside the block."""
    word = secrets.token_hex(16)
    print(f"::stop-commands::{word}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{word}::", flush=True)


def _command(name: str, message: str, **properties: object) -> None:
    """Print a workflow command, such as an annotation, with its text escaped."""

    def escape(text: object, special: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in special else c for c in str(text))

    values = {key: escape(value, "%\r\n:,") for key, value in properties.items()}
    listed = ",".join(f"{key}={value}" for key, value in values.items())
    print(f"::{name} {listed}".rstrip() + "::" + escape(message, "%\r\n"))


def _git(*, token: bool) -> Git:
    """Git without hooks. The token goes in variables, so it is in no file or command line."""
    git, config = Git(Path.cwd()), [("core.hooksPath", os.devnull)]
    if token and _input("token"):
        login = base64.b64encode(f"x-access-token:{_input('token')}".encode()).decode()
        key = f"http.{os.environ['GITHUB_SERVER_URL']}/.extraheader"
        # The empty value drops a header that the checkout has left.
        config += [(key, ""), (key, f"Authorization: Basic {login}")]
    git.update_environment(GIT_CONFIG_COUNT=str(len(config)))
    for index, (key, value) in enumerate(config):
        git.update_environment(
            **{f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        )
    return git


def _cache_key(git: Git) -> str:
    """A digest of the project's Lean versions, and of the code that fills the cache."""
    digest = hashlib.sha256(git.ls_files("--stage", "--", ":(glob)**/lean-toolchain").encode())
    package = Path(prover.__file__).parent
    for file in sorted([*package.rglob("*.lean"), *package.rglob("*.py")]):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:32]


def _event() -> Any:
    return json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())


def _input(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper()}", "").strip()


def _output(**values: str) -> None:
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as stream:
        stream.writelines(f"{name}={value}\n" for name, value in values.items())


def _summarise(text: str) -> None:
    """Add to the job's summary. It is cut short, since GitHub drops one of more than 1 MiB."""
    with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as stream:
        stream.write(text.encode()[:_MAX_SUMMARY_BYTES].decode(errors="ignore"))


if __name__ == "__main__":
    try:
        {"fetch": fetch, "review": review, "finish": finish}[sys.argv[1]]()
    except (LemmabotError, GitCommandError) as failure:
        _command("error", str(failure), title="lemmabot")
        sys.exit(1)
