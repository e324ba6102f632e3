import logging

import pytest

from wordweave.formats import read_pairs


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file of that name."""

    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    """The pairs of a file of that name and content."""
    return lambda name, content, **options: list(read_pairs(save(name, content), **options))


@pytest.fixture
def warnings():
    """The package's warnings, wherever the command line may have sent its log."""
    messages = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = lambda record: messages.append(record.getMessage())
    logging.getLogger("wordweave").addHandler(handler)
    yield messages
    logging.getLogger("wordweave").removeHandler(handler)
