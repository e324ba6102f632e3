import errno
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from wordweave.encoders.cache import cached
from wordweave.errors import ModelError


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDWEAVE_CACHE", str(tmp_path))


def test_two_first_runs_at_once_build_once():
    builds = []

    def build(folder):
        builds.append(folder)
        time.sleep(0.2)
        (folder / "graph").write_text("whole")

    with ThreadPoolExecutor() as pool:
        found = list(pool.map(lambda _: (cached("x", build) / "graph").read_text(), range(3)))
    assert (found, len(builds)) == (["whole"] * 3, 1)


@pytest.mark.parametrize(
    ("fault", "seen"),
    [
        (OSError(errno.ENOSPC, "No space left"), ModelError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_build_that_fails_leaves_nothing(tmp_path, fault, seen):
    def build(folder):
        (folder / "graph").write_text("half")
        raise fault

    with pytest.raises(seen):
        cached("x", build)
    assert not list(tmp_path.rglob("graph"))


def test_what_a_killed_build_left_is_not_used(tmp_path):
    (tmp_path / "x.draft").mkdir()
    (tmp_path / "x.draft" / "graph").write_text("half")
    assert not list(cached("x", lambda folder: None).iterdir())
