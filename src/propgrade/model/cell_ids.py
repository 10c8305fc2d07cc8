"""An exercise `f` has two cells: the student's, whose id is `f`, and `f-tests`, with its points."""

TESTS_SUFFIX = "-tests"


def id_of_tests(exercise: str) -> str:
    return exercise + TESTS_SUFFIX


def exercise_of(cell_id: str) -> str:
    """The exercise that a test cell belongs to. Any other cell's id is returned as it is."""
    return cell_id.removesuffix(TESTS_SUFFIX)
