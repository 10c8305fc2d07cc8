"""Where the engine and the courses that come with it are installed."""

from pathlib import Path

ENGINE = Path(__file__).parents[1]
STARTER = ENGINE / "starter"
BUNDLED = ENGINE / "bundled" if (ENGINE / "bundled").is_dir() else ENGINE.parents[1]  # a checkout
