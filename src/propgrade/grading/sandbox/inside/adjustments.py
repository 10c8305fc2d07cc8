"""Small changes to Python, so that honest code works confined and gives one result every time."""

import builtins
import contextlib
import functools
import multiprocessing.context
import os
import random
import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import numpy.random

from propgrade.grading.sandbox.inside.obstacles import Folder, NoInput
from propgrade.kit.tensors import seed_torch

ENTROPY = random.Random(0)
SEED = random.Random.seed


def make_repeatable() -> None:
    """Whatever would be seeded by the system draws from `ENTROPY` instead."""

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        SEED(self, ENTROPY.getrandbits(128) if a is None else a, version)

    def no_input(prompt: object = "") -> NoReturn:
        raise NoInput("nobody is there to answer input() in grading")

    os.urandom = vars(random)["_urandom"] = ENTROPY.randbytes
    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = functools.partial(seed, vars(random)["_inst"])
    builtins.input = no_input


def seed_generators() -> None:
    ENTROPY.seed(0)
    random.seed(0)
    np.random.seed(0)
    seed_torch()


def save_generators() -> Callable[[], None]:
    """Gives a function that puts them back as they are now."""
    torch = sys.modules.get("torch")
    pythons, numpys, torchs = (
        random.getstate(),
        np.random.get_state(),
        torch and torch.get_rng_state(),
    )

    def restore() -> None:
        random.setstate(pythons)
        np.random.set_state(numpys)
        if torch:
            torch.set_rng_state(torchs)

    return restore


def suit_confinement(run_command: Callable[[str], None]) -> None:
    """Stands in for calls that ordinary work makes, but that cannot be allowed safely."""

    def skipped_in_own_folder(function: Callable[..., Any]) -> Callable[..., Any]:
        """Landlock cannot keep a change of mode or time to one folder, so none is ever made."""

        def call(path: Any, *args: Any, **kwargs: Any) -> None:
            is_own = isinstance(path, int) or os.path.abspath(os.fsdecode(path)).startswith(
                Folder.path
            )
            if is_own:
                os.stat(path, dir_fd=kwargs.get("dir_fd"))
            else:
                function(path, *args, **kwargs)

        return call

    def system(command: Any) -> int:
        run_command(os.fsdecode(command))
        return 127 << 8

    for name in "chmod", "fchmod", "utime":
        setattr(os, name, skipped_in_own_folder(getattr(os, name)))
    os.system = system
    # A thread pool asks for locks in shared memory, which only other processes would need.
    context: Any = multiprocessing.context.BaseContext
    context.Lock, context.RLock = staticmethod(threading.Lock), staticmethod(threading.RLock)


def close_figures() -> bool:
    """Whether there were any."""
    with contextlib.suppress(Exception):
        figures = sys.modules["matplotlib._pylab_helpers"].Gcf
        if figures.get_num_fig_managers():
            figures.destroy_all()
            return True
    return False


class Nothing:
    """Takes the place of a figure or of axes, and does nothing."""

    def __call__(self, *_: Any, **__: Any) -> "Nothing":
        return self

    def __getattr__(self, name: str) -> "Nothing":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Any:
        return iter([self])  # as in `line, = ax.plot(…)`


def mute_plots() -> dict[str, Any]:
    """Gives the functions of pyplot that it has replaced."""

    def subplots(nrows: int = 1, ncols: int = 1, squeeze: bool = True, **_: Any) -> Any:
        axes = np.empty((nrows, ncols), object)
        axes.fill(Nothing())
        return Nothing(), axes.squeeze()[()] if squeeze else axes

    import matplotlib.pyplot as plt

    functions = [n for n, f in vars(plt).items() if getattr(f, "__module__", "") == plt.__name__]
    real = {name: vars(plt)[name] for name in functions}
    vars(plt).update(dict.fromkeys(functions, Nothing()), subplots=subplots)
    return real
