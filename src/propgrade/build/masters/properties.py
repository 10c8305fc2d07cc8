"""Puts the functions that a master's graders give properties among its cells."""

from propgrade.author.kinds.master_function import MasterFunction
from propgrade.author.masters.master import Master
from propgrade.model.bundle.contents import ReleaseCell
from propgrade.model.cell_ids import id_of_tests


def give_properties(master: Master, functions: list[MasterFunction]) -> None:
    """Each function gets the two cells of an exercise. The tests that it replaces still run, and
    students keep the public ones, but they earn nothing."""
    cells = {cell.id: cell for cell in master.cells}
    for function in functions:
        for name in function.replaces:
            replaced = cells[id_of_tests(name)]
            replaced.role, replaced.points = "fixed", 0.0
    for function in functions:
        home, (check,) = cells[function.home], function.cells(master.file.stem)
        for taken in master.cells:
            if taken.id in (function.name, check.id) and taken is not home:
                rename(master, taken, master.new_id(f"{taken.id}-plain"))
        master.cells.insert(position(master, cells[function.after]) + 1, check)
        master.places[check.id] = function.place
        if home.role == "solution":  # another function with properties is in the same cell
            words = f"# {function.name} is defined above."
            own = ReleaseCell(function.name, "code", "solution", words, solved=words)
            master.cells.insert(position(master, check), own)
            master.places[own.id] = function.place
        else:
            home.role, home.solved = "solution", home.in_master
            rename(master, home, function.name)


def position(master: Master, cell: ReleaseCell) -> int:
    return [each.id for each in master.cells].index(cell.id)


def rename(master: Master, cell: ReleaseCell, name: str) -> None:
    master.places[name] = master.places[cell.id]
    cell.id = name
