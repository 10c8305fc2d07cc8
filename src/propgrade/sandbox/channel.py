"""One end of the boundary. Either end can call a function that the other has passed to it.

A message is four bytes of length, one that says whether it is a call, and a value from `codec`.
"""

import socket
from collections.abc import Callable
from typing import Any

from propgrade.kit.trial import Invoke, Raised, fresh
from propgrade.sandbox.codec import Garbled, NotPlain, decode, encode

MAX_MESSAGE = 4 * 2**20
MAX_NESTED_CALLS = 16
LENGTH, KIND, BODY = slice(4), slice(4, 5), slice(5, None)
CALL, REPLY = b"?", b"="
RELAYED = {kind.__name__: kind for kind in (ValueError, TypeError, IndexError, KeyError)}


class Channel:
    """`wrap` makes an exported function invocable, and `find` a named one.

    `watch(stalled)` is called at every message and every wait, and may raise to end the exchange.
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
        self.overhear: Callable[[bytes], None] | None = None  # gets each message, sent or received

    def request(self, target: str | int, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
        return framed(CALL, encode((target, args, kwargs), self.export))

    def ask(self, request: bytes) -> bytes:
        """The reply, still encoded. Calls from the other side are served meanwhile."""
        self.send(request)
        return self.listen()

    def listen(self) -> bytes:
        while True:
            message = self.receive()
            if message[KIND] == REPLY:
                return message[BODY]
            self.serve(decode(message[BODY], self.adopt))

    def exchange(self, message: bytes) -> bytes:
        """The other side's next message, be it a reply or a call."""
        self.send(message)
        return self.receive()

    def serve(self, call: Any) -> None:
        match call:
            case (str(name), tuple(args), dict(kwargs)) if self.find:
                invoke = self.find(name)
            case (int(handle), tuple(args), dict(kwargs)) if (
                0 <= handle < len(self.exported) and self.depth < MAX_NESTED_CALLS
            ):
                invoke = self.wrap(self.exported[handle])
            case _:
                raise Garbled("not a call")
        self.depth += 1
        try:
            reply = framed(REPLY, encode(("return", *invoke(args, kwargs))))
        except Raised as error:
            parts = map(printable, (error.kind, error.message, error.line))
            reply = framed(REPLY, encode(("raise", *parts)))
        except NotPlain as error:
            reply = framed(REPLY, encode(("refuse", str(error))))
        finally:
            self.depth -= 1
        self.send(reply)

    def export(self, function: Callable[..., Any]) -> int:
        self.exported.append(function)
        return len(self.exported) - 1

    def adopt(self, handle: int) -> Callable[..., Any]:
        def remote(*args: Any, **kwargs: Any) -> Any:
            try:
                return fresh(outcome_of(self.ask(self.request(handle, args, kwargs)))[0])
            except Raised as error:
                raise RELAYED.get(error.kind, RuntimeError)(error.message) from None

        return remote

    def send(self, message: bytes) -> None:
        if self.overhear:
            self.overhear(message)
        sent = 0
        while sent < len(message):
            try:
                sent += self.line.send(memoryview(message)[sent:])
            except BlockingIOError:
                self.watch(True)

    def receive(self) -> bytes:
        buffer, end = self.buffer, 5
        while True:
            if len(buffer) >= 5:
                end = 5 + int.from_bytes(buffer[LENGTH])
                if end > 5 + MAX_MESSAGE:
                    raise Garbled("too long")
                if len(buffer) >= end:
                    break
            if buffer:
                self.watch(True)
            try:
                if not (chunk := self.line.recv(65536)):
                    raise ConnectionResetError
                buffer += chunk
            except BlockingIOError:
                self.watch(True)
        message = bytes(buffer[:end])
        del buffer[:end]
        self.watch(False)
        if self.overhear:
            self.overhear(message)
        return message


def framed(kind: bytes, body: bytes) -> bytes:
    if len(body) > MAX_MESSAGE:
        raise NotPlain(f"more than {MAX_MESSAGE >> 20} MB of data")
    return len(body).to_bytes(4) + kind + body


def outcome_of(reply: bytes) -> tuple[Any, list[int]]:
    """The result, and the positions of the arguments that the other side says it changed."""
    match decode(reply):
        case ("return", result, list(changed)) if all(type(i) is int for i in changed):
            return result, changed
        case ("raise", str(kind), str(text), str(line)):
            raise Raised(kind[:100], text[:500], line[:300])
        case ("refuse", str(what)):
            raise AssertionError(f"The result holds {what[:200]}. Return plain numbers and arrays.")
    raise Garbled("not a reply")


def printable(text: str) -> str:
    return text.encode(errors="replace").decode()
