"""Suite files as pytest tests. The selected claims make one ordinary run, and each test reads its result."""

import contextlib
from collections.abc import Generator, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from harness.claims.collect import Suite
from harness.claims.context import Settings
from harness.claims.spec import name_of, suite_of
from harness.claims.suites import own_suites, select
from harness.reports import phrases
from harness.reports.files import render_reports
from harness.reports.plain import printable
from harness.results.baselines import find_baseline
from harness.results.plan import Plan
from harness.results.record import Record
from harness.results.session import run_plan
from harness.runner.pool import Pool, default_jobs
from harness.runner.worker import Launch

from . import _options as options


class Claims:
    """The plugin. A suite is a .py file that is no test, and is named outright or lies in suites/."""

    def __init__(self, config: pytest.Config) -> None:
        self.config, self.project = config, config.invocation_params.dir
        self.records: dict[str, Record] = {}
        self.pool = Pool(Launch(options.TIMEOUT, folder=self.project), default_jobs())
        config.add_cleanup(self.pool.close)
        if config.args_source == config.ArgsSource.TESTPATHS and own_suites(self.project):
            config.args = [*config.args, "suites"]

    @cached_property
    def accepted(self) -> list[str]:
        """The claims whose going the gate must notice."""
        option = self.config.option
        try:
            held = find_baseline(option.claims_baseline, option.claims_profile, []).claims
        except (ValueError, OSError) as error:
            raise pytest.UsageError(printable(str(error))) from None
        return [claim.id for claim in held.values() if claim.verdict in ("pass", "fail")]

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> Generator[None, Any, Any]:
        others = yield
        is_test = any(map(file_path.match, [*self.config.getini("python_files"), "conftest.py"]))
        placed = file_path.parent.name == "suites" or parent.session.isinitpath(file_path)
        if is_test or not placed or file_path.suffix != ".py":
            return others
        return (
            []
            if file_path.name.startswith("_")
            else [SuiteFile.from_parent(parent, path=file_path, run=self)]
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        """Accepted claims whose whole suite has gone fail too, when all suites were asked for."""
        whole = any(session.isinitpath(path) for path in (self.project, self.project / "suites"))
        present = [suite.name for suite in own_suites(self.project)]
        covered = select([], [], self.project, self.accepted).suites if whole and present else []
        gone = [key for key in self.accepted if suite_of(key) in covered and suite_of(key) not in present]
        items += [
            ClaimTest.from_parent(session, name=key, run=self, claim_id=key, suite=None) for key in gone
        ]

    def record_for(self, test: ClaimTest) -> Record:
        if test.claim_id not in self.records:
            # Under xdist every process sees all tests, and runs only some.
            wanted = [test] if hasattr(self.config, "workerinput") else test.session.items
            tests = [item for item in wanted if isinstance(item, ClaimTest) and item.suite]
            option = self.config.option
            plan = Plan(
                suites=sorted({item.suite.path for item in tests if item.suite}),
                patterns=[item.claim_id for item in tests],
                settings=Settings(option.claims_profile),
                store=self.project / options.STORE,
                baseline=option.claims_baseline,
                strict=option.claims_strict,
            )
            with contextlib.chdir(self.project):
                record, _ = run_plan(plan, self.pool, lambda *_: None, render_reports)
            self.records |= {claim.id: record for claim in record.claims}
        return self.records[test.claim_id]


class SuiteFile(pytest.File):
    def __init__(self, *, run: Claims, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.run = run

    def collect(self) -> Iterator[pytest.Item]:
        suite = Suite(self.path.stem, str(self.path.resolve()))
        try:
            declared = [spec.id for spec in self.run.pool.describe([suite]) if spec.kind != "benchmark"]
        except ValueError as error:
            raise self.CollectError(printable(str(error))) from None
        present = set(declared)
        gone = [key for key in self.run.accepted if suite_of(key) == suite.name and key not in present]
        for key in declared + gone:
            place = suite if key in present else None
            yield ClaimTest.from_parent(self, name=name_of(key), run=self.run, claim_id=key, suite=place)


class ClaimTest(pytest.Item):
    """It fails when the gate blocks. A known failure is an xfail, and an undecided claim a skip."""

    def __init__(self, *, run: Claims, claim_id: str, suite: Suite | None, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.run, self.claim_id, self.suite = run, claim_id, suite

    def runtest(self) -> None:
        if self.suite is None:
            pytest.fail(
                printable(f"gone: the baseline holds {self.claim_id}, and no suite does"), pytrace=False
            )
        record = self.run.record_for(self)
        claim = next(claim for claim in record.claims if claim.id == self.claim_id)
        measured = phrases.measured(claim, claim.target)
        told = f"{claim.verdict}: claimed {phrases.claimed(claim)}, measured {measured}"
        self.user_properties += [("verdict", claim.verdict), ("value", claim.value)]
        if blocks := [
            f"{f.status}: {f.detail}" for f in record.gate.findings if f.id == claim.id and f.blocks
        ]:
            lines = [*blocks, told, claim.output, f"Reproduce: {claim.reproduce}"]
            pytest.fail(printable("\n".join(filter(None, lines))), pytrace=False)
        if claim.verdict == "fail":
            pytest.xfail(printable(told))
        if claim.verdict != "pass":
            pytest.skip(printable(f"{claim.verdict}: {claim.reason}"))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, printable(self.claim_id)
