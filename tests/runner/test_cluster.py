"""A real scheduler and two workers on loopback. They run in a folder of their own, without the project."""

import json
import signal
import socket

import pytest

SUITE = """
from lib.noise import draw
from ._offset import OFFSET

@artifact
def base(): return int(Path("tracked.txt").read_text()) + int(Path("ignored/data.txt").read_text())

@claim(at_least(0), each={"n": range(6)})
def sampled(seed, n):
    signals = Path(os.environ["SIGNALS"])
    if n == 2 and (signals / "stall").exists():
        (signals / "stall").unlink()
        (signals / f"stalled-{os.getppid()}").touch()
        time.sleep(600)
    return base() + OFFSET + draw(seed + n)

@claim(at_least(0))
def text(): return len(Path(settings().text).read_text())

@claim(at_least(0))
def crashes(): os._exit(9)

@claim(at_least(0), timed=True, seeds=3)
def timed(): return 100 + random.random()

@claim(exactly(0))
def secret_is_sent(): return Path("secret.txt").exists()
"""
OPTIONS = ("--text", "../corpus.txt", "--share", "ignored")


@pytest.fixture(scope="module")
def cluster(shared_project):
    project = shared_project
    project.suite(SUITE)
    project.write("tracked.txt", "5")
    project.commit()
    files = {
        "suites/_offset.py": "OFFSET = 7",
        "lib/__init__.py": "",
        "lib/noise.py": "import random\ndef draw(seed): return random.Random(seed).random()",
        "ignored/data.txt": "30",
        "../corpus.txt": "eleven char",
        "secret.txt": "password",
    }
    for name, text in files.items():
        project.write(name, text)
    project.environment["SIGNALS"] = str(project.scratch)
    notice = project.scratch / "scheduler.json"
    common = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        notice,
    ]
    quiet = {"module": "dask", "cwd": project.scratch, "DASK_LOGGING__DISTRIBUTED": "critical"}
    started = [project.start("scheduler", "--port", "0", *common, **quiet)]
    try:
        project.wait_until(lambda: notice.exists() and notice.read_text().strip().endswith("}"))
        for _ in range(2):
            options = ["--nthreads", "1", "--no-nanny"]
            started.append(project.start("worker", *options, *common, **quiet, HARNESS_MACHINE="node"))
        yield json.loads(notice.read_text())["address"], started[1:]
    finally:
        for process in started:
            process.kill()
            process.communicate()


def values(claims):
    return {name: claim["samples"] for name, claim in claims.items() if name.startswith(("sampled", "text"))}


def stalled_run(project, address):
    """A run with a sample stuck on a worker, and that worker's process id."""
    (project.scratch / "stall").touch()
    run = project.start("run", "--json", "--scheduler", address, *OPTIONS)
    project.wait_until(lambda: run.poll() is not None or any(project.scratch.glob("stalled-*")))
    assert run.poll() is None, run.communicate()
    [mark] = project.scratch.glob("stalled-*")
    mark.unlink()
    return run, int(mark.name.partition("-")[2])


def test_a_cluster_gives_the_local_values_and_outlives_a_client_and_a_worker(shared_project, cluster):
    project, (address, workers) = shared_project, cluster
    local = project.claims(*OPTIONS, expect=3)
    remote = project.claims("--scheduler", address, *OPTIONS, expect=3)
    assert values(remote) == values(local)
    assert remote["text"]["value"] == 11
    assert "exited with status 9" in remote["crashes"]["reason"]
    assert (remote["timed"]["verdict"], remote["timed"]["machine"]) == ("pass", "node")
    assert (local["secret_is_sent"]["value"], remote["secret_is_sent"]["value"]) == (1, 0)

    run, _ = stalled_run(project, address)
    run.send_signal(signal.SIGKILL)
    run.communicate()
    project.wait_until(lambda: not any(worker.children() for worker in workers))
    project.wait_until(lambda: not any(project.scratch.glob("**/harness-*")))

    run, stuck = stalled_run(project, address)
    [victim] = [worker for worker in workers if worker.pid == stuck]
    victim.kill()
    record = json.loads(run.communicate()[0])
    assert values({claim["id"].partition(".")[2]: claim for claim in record["claims"]}) == values(local)


def test_an_unreachable_scheduler_is_named(project):
    project.suite("@claim(exactly(1))\ndef one(): return 1")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert f"no Dask scheduler answers at {address}" in project.refusal("run", "--scheduler", address)


@pytest.mark.parametrize("address", ["127.0.0.1:port", "http://127.0.0.1:1"])
def test_a_malformed_address_gets_one_line(project, address):
    project.suite("@claim(exactly(1))\ndef one(): return 1")
    assert f"{address} is no address" in project.refusal("run", "--scheduler", address)
