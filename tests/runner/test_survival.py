import json
import random
import resource
import signal
import time

import pytest

from harness.results.documents import read_record

FAULTS = """
def leave_children():
    print("last words")
    for detached in (False, True):
        subprocess.Popen(["sleep", "600"], start_new_session=detached)

@claim(at_least(0))
def exits():
    leave_children()
    os._exit(0)

@claim(at_least(0))
def crashes():
    leave_children()
    import ctypes
    ctypes.string_at(0)

@claim(at_least(0))
def swells():
    leave_children()
    held = b"x" * 400_000_000
    time.sleep(600)

@claim(at_least(0))
def child_swells():
    leave_children()
    subprocess.run([sys.executable, "-c", "import time; held = b'x' * 400_000_000; time.sleep(600)"])

@claim(at_least(0))
def fine(): return 1
"""

SLOW = """
@claim(at_least(-10), each={"n": range(COUNT)})
def step(seed, n):
    with open("log", "a") as log:
        log.write(f"{n} ")
    while n >= int(os.environ.get("BLOCK_FROM", 99)):
        time.sleep(0.01)
    time.sleep(0.03)
    return random.Random(seed + 100 * n).random()
"""


def samples(claims):
    return {name: claim["samples"] for name, claim in claims.items()}


def saved(project):
    return sum(path.read_text().count("\n") for path in project.path.glob("results/.unfinished/*"))


def test_each_fault_is_one_error_with_its_output_and_leaves_no_process(project):
    project.suite(FAULTS)
    claims = project.claims("--memory", "0.3", expect=3)
    causes = {"exits": "status 0", "crashes": "Segmentation", "swells": "0.3 GB", "child_swells": "0.3 GB"}
    for name, cause in causes.items():
        assert claims[name]["verdict"] == "error"
        assert cause in claims[name]["reason"]
        assert "last words" in claims[name]["output"]
    assert claims["fine"]["verdict"] == "pass"
    project.wait_until(lambda: not project.processes())


def test_a_hang_times_out(project):
    project.suite(
        "@claim(at_least(0))\ndef hangs():\n print('last words')\n subprocess.run(['sleep', '600'])"
    )
    [claim] = project.claims("--timeout", "4", expect=3).values()
    assert ("timed out after 4 s" in claim["reason"], claim["output"]) == (True, "last words\n")
    project.wait_until(lambda: not project.processes())


def test_workers_end_with_a_killed_run_even_inside_native_code(project):
    project.suite("@claim(at_least(0))\ndef spins():\n Path('began').touch()\n return sum(range(10**14))")
    run = project.start("run")
    project.wait_until((project.path / "began").exists)
    run.kill()
    run.communicate()
    project.wait_until(lambda: not project.processes())


@pytest.mark.parametrize("edited", [False, True])
def test_resume_does_only_what_is_missing_and_nothing_from_other_code(project, edited):
    project.suite(SLOW.replace("COUNT", "4"))
    run = project.start("run", "--jobs", "1", BLOCK_FROM="2")
    project.wait_until(lambda: saved(project) == 2)
    run.send_signal(signal.SIGINT)
    assert (
        run.communicate()[1].splitlines()[-1].startswith("Exit 130: interrupted. Finished claims are saved")
    )
    project.wait_until(lambda: not project.processes())
    if edited:
        project.suite(SLOW.replace("COUNT", "4").replace("100 * n", "200 * n"))
    (project.path / "log").unlink()
    resumed = project.claims("--resume")
    assert set((project.path / "log").read_text().split()) == set("0123" if edited else "23")
    assert saved(project) == 2 * edited
    assert samples(resumed) == samples(project.claims())


def test_twenty_kills_end_in_the_values_of_an_undisturbed_run(project):
    project.suite(SLOW.replace("COUNT", "12"))
    began = time.monotonic()
    expected = samples(project.claims("--out", "calm"))
    moments, whole = random.Random(0), time.monotonic() - began
    for _ in range(20):
        run = project.start("run", "--resume")
        time.sleep(moments.uniform(0, whole))
        if run.poll() is None:
            run.kill()
        run.communicate()
    assert samples(project.claims("--resume")) == expected
    for folder in project.path.glob("results/[!.]*"):
        assert {claim.id.partition(".")[2]: claim.samples for claim in read_record(folder).claims} == expected
    project.wait_until(lambda: not project.processes())


def test_a_full_disk_is_named_and_resumed(project):
    project.suite(SLOW.replace("COUNT", "8"))
    # A limit on the size of files makes writes fail part-way, as a full disk does.
    run = project.start("run", "--jobs", "1", PYTHONDONTWRITEBYTECODE="1")
    run.rlimit(resource.RLIMIT_FSIZE, (3000, 3000))
    message = run.communicate()[1]
    assert (run.returncode, message) == (
        2,
        "Exit 2: File too large. Finished claims are saved; add --resume to go on.\n",
    )
    assert not list(project.path.glob("results/*/result.json"))
    kept = saved(project)
    (project.path / "log").unlink()
    record = json.loads(project.harness("run", "--resume", "--json").stdout)
    assert 0 < kept < len(record["claims"]) == 8
    assert len(set((project.path / "log").read_text().split())) == 8 - kept


def test_resume_after_errors_runs_only_those(project):
    project.suite("""
        @claim(at_least(0))
        def needs_file(): return int(Path("number").read_text())

        @claim(at_least(0))
        def clock(): return time.time()
    """)
    first = project.claims(expect=3)
    project.write("number", "5")
    second = project.claims("--resume")
    assert (second["needs_file"]["value"], second["clock"]["value"]) == (5, first["clock"]["value"])


def test_the_kept_output_is_the_claims_own(project):
    project.suite("""
        @claim(at_least(0))
        def chatty(): return print("earlier " * 100) or 0

        @claim(at_least(0))
        def exits(): print("last words") or os._exit(1)
    """)
    assert project.claims("--jobs", "1", expect=3)["exits"]["output"] == "last words\n"
