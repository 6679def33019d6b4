"""Phrases that messages, commands and pages share."""

from collections.abc import Callable, Iterable

LONG_SECONDS = 60  # a person is told beforehand of work that takes longer


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], limit: int = 12, write: Callable[[str], str] = str) -> str:
    """The first few items, and how many more there are."""
    every = list(items)
    shown = ", ".join(write(str(item)) for item in every[:limit])
    return shown + (f" and {len(every) - limit:,} more" if len(every) > limit else "")


def quoted(items: Iterable[object], limit: int = 6) -> str:
    """`listed` for a message about a file: each item is in quotes, and kept short."""
    return listed(items, limit, lambda text: repr(text if len(text) <= 60 else text[:57] + "..."))


def rough_time(seconds: float) -> str:
    if seconds < 1.5:
        return "about a second"
    for unit, size in (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"about {float(f'{seconds / size:.2g}'):,.0f} {unit}"
    return f"about {seconds:.0f} seconds"


def printable(text: str) -> str:
    """`text` with line breaks and control characters spelt out, so that it stays one line."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
