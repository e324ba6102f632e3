"""JSON that stays on one line, whoever reads it."""


def unbroken(json: str) -> str:
    """JSON allows three line separators raw, but many readers would end the record at them."""
    if json.isascii():
        return json
    return json.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
