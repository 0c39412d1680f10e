"""What users are meant to read: the one error, and the remarks that come with an answer."""

from collections.abc import Iterable


class Remark(str):
    """A sentence that also says, in `needs`, which options would settle what it speaks of.

    A program reads `needs`, such as `("distance_m",)`, and never the words.
    """

    needs: tuple[str, ...]

    def __new__(cls, text: str, needs: Iterable[str] = ()) -> "Remark":
        remark = super().__new__(cls, text)
        remark.needs = tuple(needs)
        return remark


class Refusal(ValueError):
    """Input that the product will not work on. The message names the cause and the remedy.

    `needs` holds the options that the remedy asks for, as in a `Remark`.
    """

    def __init__(self, message: str, needs: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.needs = tuple(needs) or needs_of([message])


def needs_of(sentences: Iterable[str]) -> tuple[str, ...]:
    """Each option that any of them needs, once. A plain string needs none."""
    remarks = (each for each in sentences if isinstance(each, Remark))
    return tuple(dict.fromkeys(option for remark in remarks for option in remark.needs))


def joined(*sentences: str) -> Remark:
    """As one, with spaces between, and with all that they need."""
    return Remark(" ".join(sentences), needs_of(sentences))
