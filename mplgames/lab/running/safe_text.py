"""Making a student's text safe to print."""


def one_line(text: str, longest: int = 200) -> str:
    """Return text as one line of at most `longest` characters, with no control characters."""
    words = " ".join(text[: 10 * longest].split())[:longest]
    return "".join(letter if letter.isprintable() else "?" for letter in words)
