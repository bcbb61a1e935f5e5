"""Trying one claim: its samples, then its controls, then the verdict."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

from msgspec.structs import asdict, replace

from harness.claims.collect import Suite
from harness.claims.context import Settings
from harness.claims.declare import MAX_SEEDS
from harness.claims.notes import Notes
from harness.claims.spec import ClaimResult, Control, Result, Sample, Spec
from harness.claims.verdicts import Judgement, decide, seeds_needed

from .messages import Measure

Evaluate = Callable[[Sequence[Measure]], list[Sample]]


class NoValue(Exception):
    """A sample was skipped or ended in an error."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample


class Arm:
    """The samples of a claim or of one control, drawn as they are needed. All arms share seeds."""

    def __init__(self, spec: Spec, suite: Suite, settings: Settings, evaluate: Evaluate, **how: Any) -> None:
        self.spec = spec
        self.samples: list[Sample] = []
        self._first = Measure(suite, spec.id, settings, settings.seed * MAX_SEEDS, **how)
        self._evaluate = evaluate

    @property
    def values(self) -> list[float]:
        return [sample.value for sample in self.samples if sample.value is not None]

    def draw(self, size: int) -> list[float]:
        """The first `size` values. Raises `NoValue` if one of them cannot be had."""
        first = self._first
        if "full-only" in self.spec.marks and first.settings.profile != "full":
            self.samples = [Sample(problem="skipped", reason="runs with --profile full", notes=Notes())]
        else:
            wanted = range(len(self.samples), size)
            requests = [
                replace(first, seed=first.seed + i, detailed=first.detailed and i == 0) for i in wanted
            ]
            self.samples += self._evaluate(requests)
        if len({sample.machine for sample in self.samples}) > 1:
            raise NoValue(
                Sample(problem="error", reason="its timing moved to another kind of machine", notes=Notes())
            )
        if problems := [sample for sample in self.samples if sample.problem]:
            raise NoValue(min(problems, key=lambda sample: sample.problem != "error"))
        return self.values[:size]

    def judge(self) -> tuple[Judgement, str, str]:
        """The verdict and, when there is no value, the reason and the output."""
        try:
            return decide(self.draw, self.spec.target, self.spec.max_seeds), "", ""
        except NoValue as stop:
            return Judgement(stop.sample.problem or "error"), stop.sample.reason, stop.sample.output

    def notes(self) -> Notes:
        """The first sample's evidence, with every sample's data and reasons against a pass."""
        notes = Notes()
        for index, sample in enumerate(self.samples):
            notes.absorb(replace(sample.notes, evidence={}) if index else sample.notes)
        return notes

    def result(self, value: float | None = None, reason: str = "", output: str = "") -> Result:
        notes = self.notes()
        seeds = [self._first.seed + i for i, sample in enumerate(self.samples) if sample.value is not None]
        return Result(
            **asdict(self.spec),
            value=value,
            interval=None,
            samples=self.values,
            seeds=[] if self.spec.kind == "exact" else seeds,
            reason=reason,
            output=output,
            evidence=notes.evidence,
            data=notes.data,
            machine=self.samples[0].machine if self.samples else None,
            duration=sum(sample.duration for sample in self.samples),
            peak_memory=max((sample.peak_memory for sample in self.samples), default=0),
        )


def try_claim(spec: Spec, suite: Suite, settings: Settings, evaluate: Evaluate) -> ClaimResult:
    arm = Arm(spec, suite, settings, evaluate, detailed=True)
    judgement, reason, output = arm.judge()
    measured = replace(arm.result(judgement.value, reason, output), interval=judgement.interval)
    result = ClaimResult(**asdict(measured), verdict=judgement.verdict, seeds_needed=None, reproduce="")
    if judgement.value is None:
        return result

    withheld = arm.notes().withheld + ["a proxy can fail its claim but not prove it"] * (
        "proxy" in spec.marks
    )
    if judgement.verdict == "inconclusive":
        result.seeds_needed = seeds_needed(arm.values, spec.target)
        more = (
            f"about {result.seeds_needed:,} would decide it" if result.seeds_needed else "it lies on a bound"
        )
        result.reason = f"undecided after {len(arm.values)} seeds; {more}"
    elif judgement.verdict == "pass" and withheld:
        result.verdict, result.reason = "inconclusive", "inside the target, but " + "; ".join(withheld)
    else:
        result.reason = "; ".join(arm.notes().withheld)

    result.controls = []
    for index, control in enumerate(spec.controls):
        _try_control(Arm(spec, suite, settings, evaluate, control=index), control, result)
    return result


def time_benchmark(spec: Spec, suite: Suite, settings: Settings, evaluate: Evaluate) -> Result:
    arm = Arm(spec, suite, settings, evaluate)
    try:
        return arm.result(median(arm.draw(spec.max_seeds)))
    except NoValue as stop:
        return arm.result(None, f"{stop.sample.problem}: {stop.sample.reason}", stop.sample.output)


def _try_control(arm: Arm, control: Control, result: ClaimResult) -> None:
    judgement, reason, output = arm.judge()
    result.controls.append(replace(control, **judgement._asdict(), samples=arm.values))
    cost = arm.result()
    result.duration += cost.duration
    result.peak_memory = max(result.peak_memory, cost.peak_memory)
    if judgement.verdict != control.expected and result.verdict != "error":
        got = f"{judgement.verdict}: {reason}" if reason else judgement.verdict
        result.verdict, result.output, result.seeds_needed = "error", output, None
        result.reason = (
            f"the control with {control.arguments} must {control.expected}, but its verdict is {got}"
        )
