"""How much the server takes on. Past a size it answers 413, and past a queue 429."""

from dataclasses import dataclass

from starlette.exceptions import HTTPException


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 2 << 20
    request_pairs: int = 1_000
    open_requests: int = 256
    waiting_pairs: int = 20_000
    file_bytes: int = 64 << 20
    """For a file opened in the editor, before and after it is decompressed."""
    file_characters: int = 16_000_000
    file_pairs: int = 50_000
    open_files: int = 2


def too_large(what: str, limit: int, unit: str) -> HTTPException:
    return HTTPException(413, f"{what} is past the limit of {limit:,} {unit}. Send it in parts.")


def too_busy(limit: int, unit: str) -> HTTPException:
    return HTTPException(
        429, f"The server is at its limit of {limit:,} {unit}. Try again.", {"Retry-After": "1"}
    )
