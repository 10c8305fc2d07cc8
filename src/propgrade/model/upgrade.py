"""All that reads what an earlier release wrote. Each function takes old data, and gives today's."""

import ast
import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from propgrade.model.cases import FORMAT, CaseFile
from propgrade.model.files import digest

FORMAT_1_PACKAGES = ("graders", "assignments")  # whose code was in the digest of a strategy


def cases(old: CaseFile, strategy: str, format_1_strategy: Callable[[], str]) -> CaseFile:
    """Format 1 had no salt, and another digest of the strategy. If the law's code still gives that
    digest, the cases get today's, `strategy`, and so are kept."""
    if old.format == FORMAT:
        return old
    label = strategy if old.strategy == format_1_strategy() else old.strategy
    return replace(old, format=FORMAT, strategy=label, salt=digest(*old.hidden))


def format_1_digest(
    declaring: Sequence[ast.Call],
    reached_from: Callable[[list[ast.AST]], list[ast.AST]],
    seed: int,
    count: int,
    is_public: bool,
) -> str:
    """Of the strategy in the calls that declare a law, and of the definitions that it reaches."""
    given: list[ast.AST] = [k.value for c in declaring for k in c.keywords if k.arg == "given"]
    given += [call.args[1] for call in declaring if len(call.args) > 1 and not is_public]
    texts = map(ast.unparse, given + reached_from(given))
    code = [re.sub(r'(?s)""".*?"""|\s', "", text) for text in texts]
    return digest(seed, count, is_public, sorted(code))


def nbgrader_config(text: bytes, hook_lines: Sequence[str]) -> bytes:
    """The first release did not write the last of today's hooks, which releases feedback."""
    if b"ExchangeFactory.release_feedback" in text:
        return text
    *_, before, last = (line.strip().encode() for line in hook_lines)
    if before in text:
        return text.replace(before, before + b"\n" + last, 1)
    return text + b"\n" + last + b"\n"
