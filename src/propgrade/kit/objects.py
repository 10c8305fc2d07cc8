"""The objects of a student's class stay where they were made. Others know them by number."""

from collections.abc import Callable
from dataclasses import dataclass
from types import GeneratorType
from typing import Any

# The number of the object, or None for the class; the member, or "" for the constructor; whether
# it is called, and not read; and how many objects the sender knows.
ObjectMessage = tuple[int | None, str, bool, int]


@dataclass(frozen=True)
class ObjectNumber:
    number: int

    def __repr__(self) -> str:
        """Its variable in a counterexample."""
        return "abcdefgh"[self.number] if 0 <= self.number < 8 else f"object{self.number}"


class ObjectStore:
    """Numbers start again with each case, so that a case is always the same messages."""

    def __init__(self) -> None:
        self.objects: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}  # by id

    def function_for(self, defined: Any) -> Callable[..., Any]:
        """A class as one function, which obeys messages."""

        def obey(message: ObjectMessage, /, *args: Any, **kwargs: Any) -> Any:
            owner, member, is_called, known = message
            result = defined if owner is None else self.objects[owner]
            result = getattr(result, member) if member else result
            if is_called:
                named = {name: self.resolved(value) for name, value in kwargs.items()}
                result = result(*map(self.resolved, args), **named)
            if isinstance(result, GeneratorType):  # such as a module's parameters()
                result = list(result)
            is_object = not member or (isinstance(defined, type) and isinstance(result, defined))
            return self.numbered(result, known, is_object)

        return obey

    def resolved(self, value: Any) -> Any:
        return self.objects[value.number] if isinstance(value, ObjectNumber) else value

    def numbered(self, value: Any, known: int, is_object: bool) -> Any:
        number = self.numbers.get(id(value), known)
        if number < known and self.objects[number] is value:
            return ObjectNumber(number)
        if not is_object:
            return value
        self.objects[known], self.numbers[id(value)] = value, known
        return ObjectNumber(known)
