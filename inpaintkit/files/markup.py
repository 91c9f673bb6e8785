"""Keep users' text from being read as markup."""

import re


def printable(text: str) -> str:
    """On one line, with no control characters."""
    return "".join(character if character.isprintable() else " " for character in text)


def markdown_literal(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&!|#~$])", r"\\\1", printable(text))


def spreadsheet_literal(text: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    text = text.encode(errors="replace").decode()
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
