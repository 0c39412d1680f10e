from typing import Generic, TypeVar

T = TypeVar("T")


class StreamKind(Generic[T]): ...
