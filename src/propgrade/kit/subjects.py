"""The answer under test, as a property sees it. It remembers its calls."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from propgrade.kit.failures import NoResult, WrongForm
from propgrade.kit.forms import ClassForm, Form
from propgrade.kit.objects import ObjectMessage, ObjectNumber
from propgrade.kit.pasting import as_backward_pass, as_call
from propgrade.kit.tensors import BACKWARD, copy_of_tensor, joined_to_graph, with_tensors

# Calls an answer, and gives its result with the positions of the arguments that it changed.
Invoke = Callable[[tuple[Any, ...], dict[str, Any]], tuple[Any, list[int]]]


@dataclass
class Call:
    name: str  # as it is written: `f`, or `a.fit`
    form: Form
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    message: tuple[ObjectMessage, ...] = ()  # sent ahead of the arguments, to a class
    returned: bool = False
    conforms: bool = False
    raw: Any = None  # the result as it came, before it was given its form
    result: Any = None
    changed: list[int] = field(default_factory=list)

    @property
    def member(self) -> str:
        return self.message[0][1] if self.message else ""

    @property
    def is_backward(self) -> bool:
        return BACKWARD in self.kwargs

    @property
    def code(self) -> str:
        if self.is_backward:
            parameters = inspect.getfullargspec(self.form.shapes).args
            return as_backward_pass(self.name, parameters, self.args, self.kwargs)
        _, _, is_called, known = self.message[0] if self.message else (0, "", True, None)
        is_called = is_called and self.form.is_called
        code = as_call(self.name, self.args, self.kwargs) if is_called else self.name
        is_new = isinstance(self.raw, ObjectNumber) and self.raw.number == known
        return f"{self.raw} = {code}" if is_new else code


class Subject:
    """It is called as the student's function or class would be."""

    def __init__(self, name: str, form: Form, invoke: Invoke) -> None:
        self.name, self.form, self.invoke = name, form, invoke
        self.calls: list[Call] = []
        self.instances: list[RemoteInstance] = []

    def forget(self) -> None:
        self.calls, self.instances = [], []

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self.form.makes_objects:
            return self.send(None, "", True, *args, **kwargs)
        return self.make(Call(self.name, self.form, args, kwargs))

    def __getattr__(self, member: str) -> Any:
        """A class's own methods and attributes."""
        if member.startswith("_") or member == "form" or not self.form.makes_objects:
            raise AttributeError(f"{member} is no part of a function")
        return self.reach(None, member)

    def make(self, call: Call) -> Any:
        """The call keeps copies of its tensors, since a backward pass changes the property's."""
        arguments = call.args, call.kwargs
        call.args, call.kwargs = with_tensors(arguments, copy_of_tensor)
        self.ask(call)
        try:
            call.result = call.form.conform(call.raw, call.args, call.kwargs)
        except AssertionError as error:
            raise (NoResult if call.raw is None else WrongForm)(str(error)) from None
        call.conforms = True

        def backward(weights: dict[str, Any]) -> Any:
            kwargs = call.kwargs | {BACKWARD: weights}
            return self.ask(Call(call.name, call.form, call.args, kwargs, call.message))

        return joined_to_graph(call.result, arguments, backward)

    def ask(self, call: Call) -> Any:
        self.calls.append(call)
        raw, changed = self.invoke((*call.message, *call.args), call.kwargs)
        call.changed = [position - len(call.message) for position in changed]
        call.raw = call.result = with_tensors(raw, copy_of_tensor)
        call.returned = True
        return call.raw

    def reach(self, owner: int | None, member: str) -> Any:
        assert isinstance(self.form, ClassForm)
        if member in self.form.methods:
            return functools.partial(self.send, owner, member, True)
        return self.send(owner, member, False)

    def send(
        self, owner: int | None, member: str, is_called: bool, /, *args: Any, **kwargs: Any
    ) -> Any:
        assert isinstance(self.form, ClassForm)
        name = self.name if owner is None else repr(ObjectNumber(owner))
        call = Call(
            f"{name}.{member}" if member else name,
            self.form.of_member(member),
            tuple(map(as_object_number, args)),
            {key: as_object_number(value) for key, value in kwargs.items()},
            ((owner, member, is_called, len(self.instances)),),
        )
        if not isinstance(result := self.make(call), ObjectNumber):
            return result
        assert 0 <= result.number <= len(self.instances), "It gave an object that was never made."
        if result.number == len(self.instances):
            self.instances.append(RemoteInstance(self, result))
        return self.instances[result.number]


def forwarded_operator(member: str) -> Callable[..., Any]:
    return lambda self, /, *args, **kwargs: self._subject.send(
        self._number.number, member, True, *args, **kwargs
    )


class RemoteInstance:
    """Stands for one object of the student's. Each use of it is a call."""

    def __init__(self, subject: Subject, number: ObjectNumber) -> None:
        vars(self).update(_subject=subject, _number=number)

    def __getattr__(self, member: str) -> Any:
        if member.startswith("__") or member == "_subject":
            raise AttributeError(member)
        return self._subject.reach(self._number.number, member)

    def __setattr__(self, member: str, value: Any) -> None:
        self._subject.send(self._number.number, "__setattr__", True, member, value)

    def __repr__(self) -> str:
        return repr(self._number)

    def __bool__(self) -> bool:
        return True

    __call__, __len__, __getitem__, __setitem__, __contains__ = map(
        forwarded_operator, ("__call__", "__len__", "__getitem__", "__setitem__", "__contains__")
    )
    __add__, __sub__, __mul__, __truediv__, __matmul__, __pow__, __neg__ = (
        forwarded_operator(f"__{name}__")
        for name in ("add", "sub", "mul", "truediv", "matmul", "pow", "neg")
    )


def as_object_number(value: Any) -> Any:
    return value._number if isinstance(value, RemoteInstance) else value
