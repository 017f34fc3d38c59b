import pytest

from workspace.errors import Refused
from workspace.remotes import Remotes

REMOTES = Remotes(home="https://github.com", hosts=frozenset({"github.com", "codeberg.org"}))


@pytest.mark.parametrize(
    ("written", "fetched"),
    [
        ("https://github.com/a/b", "https://github.com/a/b"),
        ("http://github.com/a/b.git", "https://github.com/a/b.git"),
        ("git@github.com:a/b.git", "https://github.com/a/b.git"),
        ("ssh://git@codeberg.org:22/a/b", "https://codeberg.org/a/b"),
        ("../other.git", "https://github.com/acme/other.git"),
        ("../../x/other", "https://github.com/x/other"),
    ],
)
def test_the_ways_people_write_an_address(written, fetched):
    assert REMOTES.resolve(written, beside="https://github.com/acme/specs.git") == fetched


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/a/b",
        "https://github.com.example.com/a/b",
        "https://github.com@example.com/a/b",
        "https://github.com:8443/a/b",
        "https://github.com/a/../../b",
        "git@example.com:a/b",
        "file:///srv/repository",
        "/srv/repository",
        "ext::true",
        "--upload-pack=true",
    ],
)
def test_other_addresses_are_refused_before_any_fetch(url):
    with pytest.raises(Refused):
        REMOTES.resolve(url)
