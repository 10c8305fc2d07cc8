"""The codec and the channel, on any plain value and on any bytes."""

import contextlib
import math
import socket
import threading
from collections import namedtuple
from dataclasses import make_dataclass
from fractions import Fraction

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from propgrade.grading.sandbox.channel import CALL, REPLY, TOLD, Channel, framed, outcome_of
from propgrade.grading.sandbox.codec import Garbled, NotPlain, decode, encode
from propgrade.grading.sandbox.process import serve_callback
from propgrade.kit.expectations import Callback
from propgrade.kit.failures import Raised
from propgrade.kit.forms import Form
from propgrade.kit.pasting import as_code
from propgrade.kit.trial import call_here
from propgrade.kit.wording import show

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)
dtypes = st.sampled_from(["f8", "f4", "i8", "i4", "u1", "?", "c16", "U3"])
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
plain = st.recursive(
    scalars | arrays.arrays(dtypes, arrays.array_shapes(min_dims=0, min_side=0, max_side=3)),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=6,
).filter(lambda value: "\\ud" not in ascii(value))
forged = st.recursive(
    st.integers(-2, 9)
    | st.binary(max_size=9)
    | st.floats()
    | st.none()
    | st.sampled_from(["<f8", "|O8", "<U1", "|V8", "call", "return", "raise", "0x1"]),
    lambda inner: st.builds(
        lambda tag, rest: [tag, *rest], st.integers(0, 8), st.lists(inner, max_size=4)
    ),
)
FORM = Form("n", "w: float[n], count: int, done: bool")


@quick
@given(plain)
def test_plain_values_cross_unchanged(value):
    assert repr(decode(encode(value))) == repr(value)


@quick
@given(st.binary() | forged.map(msgspec.msgpack.encode))
def test_any_bytes_give_a_value_that_is_safe_to_use_or_are_refused(data):
    with contextlib.suppress(Garbled):
        value = decode(data)
        assert isinstance(show(value), str)
        assert encode(decode(encode(value))) == encode(value) or "{" in repr(value)
        with contextlib.suppress(AssertionError):
            FORM.conform(value, [2], {})


@quick
@given(plain, st.data())
def test_a_damaged_message_is_refused_or_classic(value, data):
    message = bytearray(encode(value))
    message[data.draw(st.integers(0, len(message) - 1))] = data.draw(st.integers(0, 255))
    with contextlib.suppress(Garbled):
        assert isinstance(encode(decode(message)), bytes)


@quick
@given(
    st.lists(st.tuples(st.sampled_from([CALL, REPLY, TOLD]), forged.map(msgspec.msgpack.encode)))
)
def test_forged_replies_only_ever_fail_their_sender(messages):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.sendall(b"".join(framed(*message) for message in messages))
        theirs.shutdown(socket.SHUT_WR)
        with pytest.raises((Garbled, ConnectionError, Raised)):
            channel = Channel(ours, serve_callback)
            outcome_of(channel.ask(channel.request("f", (abs,), {})))


def across_the_boundary(answer, callback):
    ours, theirs = socket.socketpair()
    other_end = Channel(theirs, serve_callback, lambda name: call_here(answer, lambda file: False))
    thread = threading.Thread(target=other_end.listen)
    with ours, theirs:
        thread.start()
        channel = Channel(ours, serve_callback)
        try:
            return outcome_of(channel.ask(channel.request("f", (callback,), {})))[0]
        finally:
            channel.send(REPLY, b"")
            thread.join()


@quick
@given(st.lists(st.integers(-1, 30), max_size=8), st.integers(0, 9), st.sampled_from([1, 20_000]))
def test_a_constant_callback_sees_every_call_and_hides_no_error(asked, constant_for, padding):
    seen = []

    def score(number, _):
        seen.append(number[0])
        return math.sqrt(number[0]) * (len(seen) > constant_for)

    def answer(score):
        changing = [None]
        return [score(changing, bytes(padding)) for changing[0] in asked]

    if -1 in asked:
        with pytest.raises(Raised, match="math domain error"):
            across_the_boundary(answer, Callback(score, "", constant_for))
        assert seen == asked[: asked.index(-1) + 1]
    else:
        results = across_the_boundary(answer, Callback(score, "", constant_for))
        assert seen == asked
        assert results == [math.sqrt(n) * (at >= constant_for) for at, n in enumerate(asked)]


def test_a_callback_that_is_not_as_constant_as_it_says_is_an_error():
    with pytest.raises(Raised, match="not constant for 3 calls"):
        across_the_boundary(lambda f: [f(1), f(2)], Callback(abs, "abs", constant_for=3))


@pytest.mark.parametrize(
    "message",
    [
        [4, "|O8", [1], bytes(8)],
        [4, "<f8", [10**9, 10**9, 0], b""],
        [4, "<U1", [1], b"\xff" * 4],
        [7, 0, 0],
    ],
)
def test_dangerous_arrays_and_unasked_functions_are_refused(message):
    with pytest.raises(Garbled):
        decode(msgspec.msgpack.encode(message))


def test_lookalikes_count_as_plain_and_objects_do_not():
    assert decode(encode(make_dataclass("Pair", ["a", "b"])(1, 2))) == (1, 2)
    pair = namedtuple("Pair", "a b")(np.float32(0.5), range(2))
    assert decode(encode([pair, {1}, Fraction(1, 4)])) == [(0.5, [0, 1]), {1}, 0.25]
    loop = []
    loop.append(loop)
    for value in object(), print, (i for i in []), loop:
        with pytest.raises(NotPlain):
            encode(value)


@quick
@given(arrays.arrays(st.sampled_from(["f8", "i8", "i4", "?"]), arrays.array_shapes(min_side=0)))
def test_a_counterexample_pastes_back_exactly(array):
    pasted = eval(as_code(array), {"np": np})
    assert pasted.dtype == array.dtype and np.array_equal(pasted, array, equal_nan=True)


def test_results_are_conformed_or_explained():
    w, count, done = FORM.conform([[np.array(1), 2 + 1e-17j], np.float64(3), np.True_], [2], {})
    assert (w.dtype, type(count), done) == (float, int, True)
    for result, words in [
        (None, "return"),
        (([1, 2], 3), "tuple"),
        (([[1], [2]], 3, True), "shape"),
        (([1, np.nan], 3, True), "nan"),
        (([1, 2j], 3, True), "complex"),
        (([1, 2], 3.5, True), "whole"),
        (([1, [2, 3]], 3, True), "differ in size"),
        (([1, "a"], 3, True), "numbers"),
    ]:
        with pytest.raises(AssertionError, match=words):
            FORM.conform(result, [2], {})
