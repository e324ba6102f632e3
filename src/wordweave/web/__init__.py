"""A page of alignments, and the server. Only the server needs the serve extra."""

from typing import TYPE_CHECKING

from wordweave.errors import require_extra
from wordweave.web.access import Access
from wordweave.web.limits import Limits
from wordweave.web.view import view_page

if TYPE_CHECKING:
    from wordweave.web.server import create_app as create_app
    from wordweave.web.server import serve as serve

__all__ = ["Access", "Limits", "create_app", "serve", "view_page"]


def __getattr__(name: str) -> object:
    if name not in ("create_app", "serve"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_extra("serve", "The server", "fastapi", "uvicorn")
    from wordweave.web import server

    return getattr(server, name)
