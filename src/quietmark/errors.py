"""The one error that users are meant to see."""


class Refusal(ValueError):
    """Input that the product will not work on. The message names the cause and the remedy."""
