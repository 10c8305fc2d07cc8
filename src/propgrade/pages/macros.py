"""Expands LaTeX's macros. The converter could, but it sets no bound on what they grow to."""

import re
from dataclasses import dataclass

TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|#[1-9]|.", re.DOTALL)
COMMENT = re.compile(r"(?<![\\\d])(?<!\d )%.*")  # in "50%", a percentage is meant
NEW_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand")
DEFS = (r"\def", r"\gdef", r"\edef", r"\xdef")
DEFINERS = (*NEW_COMMANDS, *DEFS, r"\let", r"\DeclareMathOperator")
DEFINER = re.compile("|".join(map(re.escape, DEFINERS)))

Tokens = list[str]


class TooComplex(Exception):
    pass


@dataclass(frozen=True)
class Macro:
    body: Tokens
    arguments: int = 0
    default: Tokens | None = None  # of the first argument, which is then optional


def defines_macros(latex: str) -> bool:
    return bool(DEFINER.search(latex))


def tokens_of(latex: str) -> Tokens:
    return TOKEN.findall(COMMENT.sub("", latex) + " ")  # the space completes a last backslash


def joined(tokens: Tokens) -> str:
    """With a space wherever a letter would lengthen the name of a command."""
    return "".join(
        f"{token} " if token[1:].isalpha() and following[:1].isalpha() else token
        for token, following in zip(tokens, [*tokens[1:], ""])
    )


class Reader:
    """The tokens that are still to be read."""

    def __init__(self, tokens: Tokens) -> None:
        self.stack = tokens[::-1]

    def put_back(self, tokens: Tokens) -> None:
        self.stack += reversed(tokens)

    def peek(self) -> str:
        while self.stack and self.stack[-1].isspace():
            self.stack.pop()
        return self.stack[-1] if self.stack else ""

    def takes(self, token: str) -> bool:
        """Drops the next token if it is this one, and says whether it was."""
        if self.peek() != token:
            return False
        self.stack.pop()
        return True

    def until(self, end: str) -> Tokens:
        """Up to the next `end` outside braces, which is dropped."""
        tokens, depth = [], 0
        while self.stack and ((token := self.stack.pop()) != end or depth):
            depth += {"{": 1, "}": -1}.get(token, 0)
            tokens.append(token)
        return tokens

    def argument(self) -> Tokens:
        if self.takes("{"):
            return self.until("}")
        return [self.stack.pop()] if self.stack else []

    def option(self) -> Tokens | None:
        return self.until("]") if self.takes("[") else None


class Expander:
    """Remembers definitions from one formula to the next. All share an allowance of tokens."""

    def __init__(self, macros: dict[str, Macro], allowance: int) -> None:
        self.macros, self.allowance = dict(macros), allowance

    def expand(self, latex: str) -> Tokens:
        reader, expanded = Reader(tokens_of(latex)), []
        while reader.stack:
            token = reader.stack.pop()
            if token in DEFINERS:
                self.define(token, reader)
            elif token in self.macros:
                reader.put_back(self.call(self.macros[token], reader))
            else:
                expanded.append(token)
        return expanded

    def define(self, definer: str, reader: Reader) -> None:
        is_starred = reader.takes("*")
        name = "".join(reader.argument()).strip()
        if definer in NEW_COMMANDS:
            count, default = "".join(reader.option() or ""), reader.option()
            macro = Macro(reader.argument(), int(count) if count in [*"123456789"] else 0, default)
        elif definer in DEFS:
            parameters = [token for token in reader.until("{") if token.startswith("#")]
            macro = Macro(reader.until("}"), len(parameters[:9]))
        elif definer == r"\let":
            reader.takes("=")
            macro = Macro(reader.argument())
        else:
            star = ["*"] if is_starred else []
            macro = Macro([r"\operatorname", *star, "{", *reader.argument(), "}"])
        if name.startswith("\\"):
            self.macros[name] = macro

    def call(self, macro: Macro, reader: Reader) -> Tokens:
        values = [] if macro.default is None else [reader.option() or macro.default]
        values += [reader.argument() for _ in range(macro.arguments - len(values))]
        by_name = {f"#{number}": value for number, value in enumerate(values, 1)}
        tokens = []
        for token in macro.body:
            value = by_name.get(token, [token])
            self.allowance -= 1 + len(value)
            if self.allowance < 0:
                raise TooComplex
            tokens += value
        return tokens
