"""A test that cannot run is skipped on a laptop, and fails in CI."""

import pytest

from tests import conftest

pytest_plugins = ["pytester"]


@pytest.mark.parametrize(
    "source",
    [
        "def test_it(): pytest.skip()",
        "@pytest.mark.skipif(True, reason='')\ndef test_it(): pass",
        "@pytest.mark.xfail\ndef test_it(): assert False",
        "pytest.importorskip('a_library_that_is_missing')",
    ],
)
def test_a_skip_fails_only_in_ci(source, pytester, monkeypatch):
    pytester.makepyfile(test_other="def test_it(): pass", test_skip=f"import pytest\n{source}")
    hooks = {name: getattr(conftest, name) for name in vars(conftest) if name.endswith("report")}
    for value, is_passed in ("", True), ("true", False):
        monkeypatch.setenv("CI", value)
        assert (pytester.inline_run(plugins=[type("Hooks", (), hooks)]).ret == 0) == is_passed
