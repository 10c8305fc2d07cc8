"""Students whose code is alike in ways that the rest of the class's is not.

These are leads, not verdicts. docs/explanation/similarity.md explains the method, and
benchmarks/similarity.py measures it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import chain

from propgrade.pages.code_hashes import Hashes, combined, hashes_of

MAX_LENGTH = 20_000  # characters of one answer; a longer one is not compared
ALIKE = 0.85  # of the pieces of the shorter answer
LEAST_PIECES = 20  # two students could write a shorter answer alike by chance
MANY = 0.1  # of the class
LEAST_PIECES_IF_MANY = 26  # since it could be the obvious answer
LEAST_RARITY = 9  # as much as nine pieces that nobody else wrote


@dataclass
class Lead:
    """Two or more students who share an answer."""

    students: list[str]
    examples: dict[str, tuple[str, str]]  # for each exercise, two students to show side by side


@dataclass
class Match:
    """Students who share one answer, with the pair that has most in common."""

    students: set[str]
    pair: tuple[str, str]
    rarity: float


def similar_work(work: Mapping[str, Mapping[str, str]], models: Iterable[str]) -> list[Lead]:
    """`work` is each student's code by exercise, and `models` is the course's own code."""
    foreseen = combined(map(hashes_of, models)).all
    exercises: dict[str, dict[str, Hashes]] = defaultdict(dict)
    hashed = cache(hashes_of)
    for student, codes in work.items():
        for name, code in codes.items():
            exercises[name][student] = hashed(code if len(code) <= MAX_LENGTH else "")
    leads: dict[frozenset[str], Lead] = {}
    for name, answers in exercises.items():
        for match in Comparison(answers, foreseen).matches():
            lead = leads.setdefault(frozenset(match.students), Lead(sorted(match.students), {}))
            lead.examples[name] = match.pair
    # Answers that are too short one by one can be long enough together.
    wholes = {s: combined(exercises[name][s] for name in codes) for s, codes in work.items()}
    for match in Comparison(wholes, foreseen).matches():
        if not any(match.students <= students for students in leads):
            one, other = match.pair
            shown = {name: match.pair for name in work[one] if name in work[other]}
            leads[frozenset(match.students)] = Lead(sorted(match.students), shown)
    return sorted(leads.values(), key=lambda lead: (-len(lead.students), -len(lead.examples)))


class Comparison:
    """Of one answer from each student. Answers with the same hashes are looked at once."""

    def __init__(self, answers: Mapping[str, Hashes], foreseen: frozenset[int]) -> None:
        self.foreseen, self.many = foreseen, MANY * len(answers)
        self.uses = Counter(chain.from_iterable(answer.all for answer in answers.values()))
        self.authors: dict[Hashes, list[str]] = defaultdict(list)
        for student, answer in answers.items():
            self.authors[answer].append(student)
        self.answers = list(self.authors)
        self.places: dict[int, list[int]] = defaultdict(list)  # of the answers with each piece
        for place, answer in enumerate(self.answers):
            for piece in answer.pieces:
                self.places[piece].append(place)

    def matches(self) -> list[Match]:
        """Those with a student in common are joined, so that one source makes one lead."""
        found = filter(None, map(self.match_for, self.answers))
        joined: list[Match] = []
        for match in sorted(found, key=lambda match: -match.rarity):
            joined.append(match)
            first, *others = [each for each in joined if each.students & match.students]
            for other in others:
                first.students |= other.students
                joined.remove(other)
        return joined

    def match_for(self, answer: Hashes) -> Match | None:
        """Its authors, with everyone whose answer is alike and has enough of what is rare in it."""
        own = answer.all - self.foreseen
        if len(own) < LEAST_RARITY:
            return None
        alike = self.alike(answer)
        # A hash is worth 1 if only these answers have it, and less the more others do.
        inside = Counter(each for other in alike.values() for each in own & other.all)
        worth = {each: 1 / (1 + self.uses[each] - inside[each]) for each in own}
        least = LEAST_PIECES_IF_MANY if len(alike) > self.many else LEAST_PIECES
        author = self.authors[answer][0]
        rarities = {
            student: math.fsum(worth[each] for each in own & other.all)
            for student, other in alike.items()
            if student != author and len(answer.pieces & other.pieces) >= least
        }
        if not (others := [student for student in rarities if rarities[student] >= LEAST_RARITY]):
            return None
        closest = max(sorted(others), key=rarities.__getitem__)
        return Match({author, *others}, (author, closest), rarities[closest])

    def alike(self, answer: Hashes) -> dict[str, Hashes]:
        """The answers that have most of their pieces in common with this one, by student."""
        shared = Counter(chain.from_iterable(self.places[piece] for piece in answer.pieces))
        found: dict[str, Hashes] = {}
        for place, count in shared.items():
            other = self.answers[place]
            shorter = min(len(answer.pieces), len(other.pieces))
            if count >= max(LEAST_PIECES, ALIKE * shorter):
                found |= dict.fromkeys(self.authors[other], other)
        return found
