import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from wordweave import Aligner
from wordweave.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of evaluation data, which is other people's work and not in the repository."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("WORDWEAVE_DATA", default))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("WORDWEAVE_TEST_ALL") else pytest.skip)(
            "needs the evaluation data: set WORDWEAVE_DATA to its folder"
        )
    return folder


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys):
    """Call the command in this process."""

    def call(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def aligner():
    """A real model, which is downloaded once."""
    return Aligner("fast")
