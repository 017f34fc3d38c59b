import pytest

from bot.config import ConfigError, RepoSettings, parse

SAMPLE = "# Größe\nmode: suggest\nbudget: 30\npaths:\n  - src/\n  - '!src/Old/**'\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_files_as_people_save_them(encoding, ending):
    settings = parse(SAMPLE.replace("\n", ending).encode(encoding))
    assert settings == RepoSettings(mode="suggest", budget=30, paths=["src/", "!src/Old/**"])


@pytest.mark.parametrize("text", ["", "# nothing\n", "---\n", "mode: Commit\nbudget: '60'"])
def test_other_ways_to_write_the_defaults(text):
    assert parse(text.encode()) == RepoSettings()


@pytest.mark.parametrize(
    ("paths", "covered"),
    [
        ("src", ["src/A.lean", "src/Old/B.lean"]),
        ("./src/*.lean", ["src/A.lean"]),
        ("[src/, '!src/Old/']", ["src/A.lean"]),
        ("['!Old/']", ["src/A.lean", "C.lean"]),
        ("[]", []),
    ],
)
def test_paths(paths, covered):
    settings = parse(f"paths: {paths}".encode())
    assert list(filter(settings.covers, ["src/A.lean", "src/Old/B.lean", "C.lean"])) == covered


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"budget: 1\nmode: comit", "line 2: `mode` is wrong: it should be 'commit', 'suggest' or"),
        (b"mode:", "has no value"),
        (b"budget: 0", "greater than 0"),
        (b"budget: .nan", "finite"),
        (b"budget: yes", "number"),
        (b"budget: 2m", "number"),
        (b"max-proof-lines: 3", "Did you mean `max_proof_lines`?"),
        (b"7: 3", "The settings are `paths`"),
        (b"mode: report\nmode: commit", "line 2: `mode` is already set, on line 1"),
        (b"paths:\n\t- a", "line 2: "),
        (b"paths:\n  - **/A.lean", "in quotes"),
        (b"paths:\n  - !Old", "in quotes"),
        (b"axioms: [sorryAx]", "proves anything"),
        (b"mode suggest", "such as `mode: suggest`"),
        (b"mode: \xe9", "UTF-8"),
        (b"[" * 5000, "not YAML"),
        (b"#" * 70_000, "larger than 64 KB"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(ConfigError) as raised:
        parse(text)
    assert message in str(raised.value)
