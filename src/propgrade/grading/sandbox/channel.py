"""One end of the boundary. Either end can call a function that the other has passed to it.

A message is four bytes of length, one for its kind, and a value from `codec`.
"""

import socket
from collections.abc import Callable
from typing import Any

from propgrade.grading.sandbox.codec import Adopt, Export, Garbled, Handle, NotPlain, decode, encode
from propgrade.kit.expectations import Callback
from propgrade.kit.failures import Raised, Undefined, WrongForm
from propgrade.kit.subjects import Invoke
from propgrade.kit.tensors import differentiable
from propgrade.kit.trial import fresh

MAX_MESSAGE = 4 * 2**20
MAX_NESTED_CALLS = 16
CALL, REPLY, NOTE, TOLD = b"?", b"=", b"!", b"."  # the last two get no reply
MOST_TOLD = 50_000  # bytes of calls that wait to go out
RELAYED = {kind.__name__: kind for kind in (ValueError, TypeError, IndexError, KeyError)}


class Channel:
    """`wrap` makes an exported function invocable, and `find` a named one. `hear` takes notes.

    `watch(stalled)` is called at every message and every wait, and may raise to end the exchange.
    """

    def __init__(
        self,
        connection: socket.socket,
        wrap: Callable[[Callable[..., Any]], Invoke],
        find: Callable[[str], Invoke] | None = None,
        watch: Callable[[bool], None] = lambda stalled: None,
        hear: Callable[[Any], None] = lambda note: None,
    ) -> None:
        self.connection, self.wrap, self.find = connection, wrap, find
        self.watch, self.hear = watch, hear
        self.exported: dict[int, Invoke] = {}
        self.buffer = b""
        self.depth = 0
        self.told: list[bytes] = []  # calls that go out with the next message
        self.told_bytes = 0
        self.error = b""  # of a call that got no reply; it takes the place of the next reply

    def request(self, target: str | int, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
        return calling(target, args, kwargs, self.export)

    def ask(self, request: bytes) -> bytes:
        """The reply, still encoded. Calls from the other side are served meanwhile."""
        self.send(CALL, request)
        return self.listen()

    def tell(self, request: bytes) -> None:
        """Makes a call whose result is not needed, and does not wait for it."""
        self.told.append(request)
        self.told_bytes += len(request)
        if self.told_bytes > MOST_TOLD:
            self.write(self.take_told())

    def take_told(self) -> bytes:
        told, self.told, self.told_bytes = self.told, [], 0
        return framed(TOLD, encode(told)) if told else b""

    def listen(self) -> bytes:
        while True:
            kind, body = self.receive()
            if kind == REPLY:
                return self.take_error() or body
            if kind == NOTE:
                self.hear(decode(body))
            elif kind == TOLD:
                self.obey(decode(body))
            else:
                self.send(REPLY, self.take_error() or self.reply_to(body))

    def obey(self, requests: Any) -> None:
        if type(requests) is not list or {*map(type, requests)} != {bytes}:
            raise Garbled("not calls")
        for request in requests:
            self.watch(False)
            self.error = self.error or self.reply_to(request, is_wanted=False)

    def take_error(self) -> bytes:
        error, self.error = self.error, b""
        return error

    def reply_to(self, request: bytes, is_wanted: bool = True) -> bytes:
        """If the result is not wanted, the reply is empty unless the call fails."""
        target, args, kwargs = call_in(request, self.adopt)
        if type(target) is str and self.find:
            invoke = self.find(target)
        elif type(target) is int and target in self.exported and self.depth < MAX_NESTED_CALLS:
            invoke = self.exported[target]
        else:
            raise Garbled("not a call")
        self.depth += 1
        try:
            outcome = invoke(args, kwargs)
            return within_limit(self.pack(*outcome)) if is_wanted else b""
        except Undefined as error:
            return encode(("undefined", error.name))
        except Raised as error:
            return encode(("raise", *map(printable, (error.kind, error.message, error.line))))
        except NotPlain as error:
            return encode(("refuse", str(error)))
        finally:
            self.depth -= 1

    def pack(self, result: Any, changed: list[int]) -> bytes:
        return returning(result, changed)

    def export(self, function: Callable[..., Any]) -> Handle:
        self.exported[number := len(self.exported)] = self.wrap(function)
        return number, function.constant_for - function.calls if type(function) is Callback else 0

    def adopt(self, number: int, constant_for: int) -> Callable[..., Any]:
        """While its result is constant, only the first call waits for the other end."""
        results: list[Any] = []

        def remote(*args: Any, **kwargs: Any) -> Any:
            nonlocal constant_for
            request = self.request(number, args, kwargs)
            constant_for -= 1
            if results and constant_for >= 0:
                self.tell(request)
            else:
                try:
                    results[:] = [outcome_of(self.ask(request))[0]]
                except Raised as error:
                    raise RELAYED.get(error.kind, RuntimeError)(error.message) from None
            return fresh(results[0])

        return differentiable(remote)

    def send(self, kind: bytes, body: bytes) -> None:
        message = framed(kind, body)
        self.write(self.take_told() + message)

    def write(self, data: bytes) -> None:
        unsent = memoryview(data)
        while unsent:
            try:
                unsent = unsent[self.connection.send(unsent) :]
            except BlockingIOError:
                self.watch(True)

    def receive(self) -> tuple[bytes, bytes]:
        self.fill(5)
        if (end := 5 + int.from_bytes(self.buffer[:4])) > len(self.buffer):
            if end > 5 + MAX_MESSAGE:
                raise Garbled("too long")
            self.fill(end)
        kind, body, self.buffer = self.buffer[4:5], self.buffer[5:end], self.buffer[end:]
        self.watch(False)
        return kind, body

    def fill(self, length: int) -> None:
        """Reads until the buffer is at least this long."""
        chunks, size = [self.buffer] if self.buffer else [], len(self.buffer)
        while size < length:
            if chunks:
                self.watch(True)
            try:
                if not (chunk := self.connection.recv(100_000)):
                    raise ConnectionResetError
                chunks.append(chunk)
                size += len(chunk)
            except BlockingIOError:
                self.watch(True)
        self.buffer = b"".join(chunks)


def within_limit(body: bytes) -> bytes:
    if len(body) > MAX_MESSAGE:
        raise NotPlain(f"more than {MAX_MESSAGE >> 20} MB of data")
    return body


def framed(kind: bytes, body: bytes) -> bytes:
    return len(within_limit(body)).to_bytes(4) + kind + body


def calling(
    target: str | int,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    export: Export | None = None,
) -> bytes:
    """Calls and replies are flat, since each level of nesting takes time to encode."""
    return encode((target, kwargs or None, *args), export)


def call_in(
    request: bytes, adopt: Adopt | None = None
) -> tuple[Any, tuple[Any, ...], dict[str, Any]]:
    call = decode(request, adopt)
    if type(call) is not tuple or len(call) < 2 or not (call[1] is None or type(call[1]) is dict):
        raise Garbled("not a call")
    return call[0], call[2:], call[1] or {}


def returning(result: Any, changed: list[int]) -> bytes:
    return encode(("return", result, *changed))


def outcome_of(reply: bytes) -> tuple[Any, list[int]]:
    """The result, and the positions of the arguments that the other side says it changed."""
    match outcome if type(outcome := decode(reply)) is tuple else None:
        case ("return", result, *changed) if not changed or {*map(type, changed)} == {int}:
            return result, changed
        case ("raise", str(kind), str(text), str(line)):
            raise Raised(kind[:100], text[:500], line[:300])
        case ("undefined", str(name)):
            raise Undefined(name[:100])
        case ("refuse", str(what)):
            raise WrongForm(f"The result holds {what[:200]}. Return plain data.")
    raise Garbled("not a reply")


def printable(text: str) -> str:
    return text.encode(errors="replace").decode()
