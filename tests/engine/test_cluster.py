"""A real Dask scheduler and workers, on loopback."""

import json
import time

from tests.engine.harness import Classroom


def test_a_cluster_gives_the_local_marks_though_a_worker_is_killed(toy, tmp_path):
    toy.run("simulate", "--students", "24")
    elsewhere, address_file = Classroom(tmp_path), tmp_path / "scheduler.json"
    elsewhere.environment["TMPDIR"] = str(tmp_path)
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", address_file]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["dask", "worker", "--no-nanny", "--nthreads", "2", *shared]
    commands = [["dask", "scheduler", "--port", "0", *shared], worker, worker]
    with (tmp_path / "log").open("w") as log:
        cluster = [elsewhere.start(*command, stdout=log) for command in commands]
    try:
        while (tmp_path / "log").read_text().count("Registered to") < 2:
            assert all(process.poll() is None for process in cluster)
            time.sleep(0.1)
        address = json.loads(address_file.read_text())["address"]
        grading = toy.start("propgrade", "grade", "--scheduler", address)
        while len(toy.scores()) < 3 and grading.poll() is None:
            time.sleep(0.05)
        cluster[1].kill()
        assert len(toy.scores()) < 24
        assert "24 graded" in grading.communicate(timeout=200)[0]
    finally:
        for process in cluster:
            process.kill()
            process.wait()
    remote = sorted(toy.sql("SELECT student, result FROM propgrade_result"))
    toy.run("grade", "--force")
    assert sorted(toy.sql("SELECT student, result FROM propgrade_result")) == remote
