"""One end of the boundary. Either end can call a function that the other has passed to it."""

import socket
from collections.abc import Callable
from typing import Any

from propgrade.confine.codec import Garbled, NotPlain, decode, encode
from propgrade.kit.trial import Invoke, Raised, fresh

MAX_MESSAGE = 4 * 2**20
MAX_NESTED_CALLS = 16
RELAYED = {kind.__name__: kind for kind in (ValueError, TypeError, IndexError, KeyError)}


class Peer:
    """`wrap` makes an exported function invocable, and `find` a named one.

    `watch(stalled)` is called at every read and write, and may raise to end the exchange.
    """

    def __init__(
        self,
        line: socket.socket,
        wrap: Callable[[Callable[..., Any]], Invoke],
        find: Callable[[str], Invoke] | None = None,
        watch: Callable[[bool], None] = lambda stalled: None,
    ) -> None:
        self.line, self.wrap, self.find, self.watch = line, wrap, find, watch
        self.exported: list[Callable[..., Any]] = []
        self.buffer = bytearray()
        self.depth = 0

    def call(
        self, target: str | int, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Any, list[int]]:
        """The other side's result, and the positions of the arguments that it says it changed."""
        self.send(("call", target, args, kwargs), self.export)
        while True:
            match message := self.receive():
                case ("return", result, list(changed)) if all(type(i) is int for i in changed):
                    return result, changed
                case ("raise", str(kind), str(text), str(line)):
                    raise Raised(kind[:100], text[:500], line[:300])
                case ("refuse", str(text)):
                    raise AssertionError(
                        f"The result holds {text[:200]}. Return plain numbers, arrays and tuples."
                    )
                case _:
                    self.serve(message)

    def serve(self, message: Any) -> None:
        match message:
            case ("call", int(handle), tuple(args), dict(kwargs)) if (
                0 <= handle < len(self.exported) and self.depth < MAX_NESTED_CALLS
            ):
                invoke = self.wrap(self.exported[handle])
            case ("call", str(name), tuple(args), dict(kwargs)) if self.find:
                invoke = self.find(name)
            case _:
                raise Garbled("not a message")
        self.depth += 1
        try:
            self.send(("return", *invoke(args, kwargs)))
        except Raised as error:
            self.send(("raise", *(printable(s) for s in (error.kind, error.message, error.line))))
        except NotPlain as error:
            self.send(("refuse", str(error)))
        finally:
            self.depth -= 1

    def export(self, function: Callable[..., Any]) -> int:
        self.exported.append(function)
        return len(self.exported) - 1

    def adopt(self, handle: int) -> Callable[..., Any]:
        def remote(*args: Any, **kwargs: Any) -> Any:
            try:
                return fresh(self.call(handle, args, kwargs)[0])
            except Raised as error:
                raise RELAYED.get(error.kind, RuntimeError)(error.message) from None

        return remote

    def send(self, message: tuple[Any, ...], export: Callable[[Any], int] | None = None) -> None:
        body = encode(message, export)
        if len(body) > MAX_MESSAGE:
            raise NotPlain(f"more than {MAX_MESSAGE >> 20} MB of data")
        unsent = memoryview(len(body).to_bytes(4) + body)
        while unsent:
            try:
                unsent = unsent[self.line.send(unsent) :]
            except BlockingIOError:
                self.watch(True)

    def receive(self) -> Any:
        self.fill(4)
        end = 4 + int.from_bytes(self.buffer[:4])
        if end > 4 + MAX_MESSAGE:
            raise Garbled("too long")
        self.fill(end)
        body = self.buffer[4:end]
        del self.buffer[:end]
        self.watch(False)
        return decode(body, self.adopt)

    def fill(self, length: int) -> None:
        while len(self.buffer) < length:
            try:
                chunk = self.line.recv(65536)
            except BlockingIOError:
                self.watch(True)
                continue
            if not chunk:
                raise ConnectionResetError
            self.buffer += chunk
            if len(self.buffer) < length:
                self.watch(True)


def printable(text: str) -> str:
    return text.encode(errors="replace").decode()
