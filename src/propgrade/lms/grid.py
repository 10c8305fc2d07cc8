"""A delimited file whose cells can be changed while every other byte stays as it was."""

import codecs
import re
from collections.abc import Collection
from dataclasses import dataclass

from propgrade.model.errors import Problem

DELIMITERS = ",;\t|"
UNDECODED = re.compile("[\udc80-\udcff]")
UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass
class Field:
    raw: str
    end: str  # the delimiter or line end after it

    @property
    def text(self) -> str:
        raw = self.raw.strip()
        if UNDECODED.search(raw):  # not UTF-8, so most likely saved on Windows
            raw = raw.encode(errors="surrogateescape").decode("cp1252", "replace")
        quoted = len(raw) > 1 and raw[0] == raw[-1] == '"'
        return (raw[1:-1].replace('""', '"') if quoted else raw).strip()


class Grid:
    def __init__(self, content: bytes, delimiter: str) -> None:
        self.encoding, self.delimiter = UTF16.get(content[:2], "utf-8"), delimiter
        try:
            text = content.decode(self.encoding, "surrogateescape")  # any 8-bit text round-trips
        except UnicodeError:
            raise Problem("The sheet is cut short. Download it again.") from None
        self.mark = "\ufeff" if text.startswith("\ufeff") else ""
        other = rf"[^{re.escape(delimiter)}\r\n]*"
        pattern = rf'( *"(?:[^"]|"")*+"{other}|{other})({re.escape(delimiter)}|\r*\n|\r|\Z)'
        self.rows: list[list[Field]] = [[]]
        for raw, end in re.findall(pattern, text[len(self.mark) :]):
            self.rows[-1].append(Field(raw, end))
            if end != delimiter:
                self.rows.append([])

    def texts(self) -> list[list[str]]:
        return [[field.text for field in row] for row in self.rows]

    def set(self, row: int, column: int, text: str) -> None:
        fields = self.rows[row]
        while len(fields) <= column:  # some programs leave out a row's empty last cells
            fields.append(Field("", fields[-1].end))
            fields[-2].end = self.delimiter
        is_quoted = fields[column].raw.startswith('"') or self.delimiter in text
        fields[column].raw = f'"{text}"' if is_quoted else text

    def remove_columns(self, columns: Collection[int], first_row: int) -> None:
        for fields in self.rows[first_row:]:
            if fields:
                kept = [field for index, field in enumerate(fields) if index not in columns]
                kept = kept or [Field("", "")]
                kept[-1].end = fields[-1].end
                fields[:] = kept

    def content(self) -> bytes:
        text = "".join(field.raw + field.end for row in self.rows for field in row)
        return (self.mark + text).encode(self.encoding, "surrogateescape")
