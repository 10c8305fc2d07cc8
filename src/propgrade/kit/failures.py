"""The ways in which an answer can fail a case. A plain AssertionError is a wrong result."""


class Raised(Exception):
    """The answer raised an exception. `kind` is the name of its class, and `line` holds the
    student's own lines that led to it, one to a row."""

    def __init__(self, kind: str, message: str, line: str = "") -> None:
        super().__init__(f"It raised {kind}: {message}" if message else f"It raised {kind}.")
        self.kind, self.message, self.line = kind, message, line


class Undefined(Raised):
    """The notebook has nothing under the exercise's name."""

    def __init__(self, name: str) -> None:
        super().__init__("NameError", f"the notebook does not define {name}")
        self.name = name


class EndlessLoop(Raised):
    """The answer was stopped on purpose, to see which loop it was in."""

    def __init__(self, line: str) -> None:
        super().__init__(EndlessLoop.__name__, "", line)


class Stopped(Exception):
    """The answer's process hung, crashed or broke a limit."""


class WrongForm(AssertionError):
    """The result has another type or shape than the exercise asks for."""


class NoResult(WrongForm):
    """The answer returned None."""


class ChangedArgument(AssertionError):
    """The answer changed an argument in place."""


class Imprecise(AssertionError):
    """A result is wrong only in digits that are not usually shown."""


class KnownMistake(AssertionError):
    """In the student's check, the answer gives the very results of a known mistake."""


class Unusable(AssertionError):
    """A property could not use a result whose form leaves its size or its columns open."""


def is_unattempted(failure: Exception | None) -> bool:
    return isinstance(failure, Raised) and failure.kind == "NotImplementedError"


def lines_behind(failure: Exception) -> list[str]:
    """The student's own line that raised; before it, the one that called that line's function."""
    return failure.line.splitlines() if isinstance(failure, Raised) else []
