"""Finding the first commit at which one claim or benchmark is worse than at a good one."""

from collections.abc import Callable

from harness.git import GitError
from harness.results.record import Comparison

from .compare import compare_sides
from .repository import Repository
from .sides import DoesNotRun, Question, open_sides, selected_ids


def first_worse(
    repository: Repository, good: str, bad: str, question: Question, tell: Callable[[str], None]
) -> list[str]:
    """The culprit; or several suspects, oldest first, when commits that cannot be judged hide it."""
    repository.require_history()
    try:
        repository.git("merge-base", "--is-ancestor", good, bad)
    except GitError:
        raise ValueError(
            f"{good[:8]} is not an ancestor of {bad[:8]}. Give the older, good commit first."
        ) from None

    def judge(commit: str) -> Comparison:
        with open_sides(repository, good, commit, question) as sides:
            ids = selected_ids(*sides, question.patterns)
            if len(ids) != 1:
                raise ValueError(
                    f"-k must match one claim or benchmark, but it matches {len(ids)}: {', '.join(ids[:5])}"
                )
            [comparison] = compare_sides(sides, ids, question, lambda _: None)
        tell(
            f"{repository.title(commit)}: {comparison.change}"
            + f" ({comparison.note})" * bool(comparison.note)
        )
        return comparison

    if (end := judge(bad)).change != "worse":
        raise ValueError(
            f"{end.id} is not shown to be worse at {bad[:8]} than at {good[:8]}, so there is nothing to find"
        )
    cleared, skipped = [good], set[str]()
    while True:
        outside = [f"^{commit}" for commit in cleared]
        # git orders the suspects by how evenly each splits the rest, merges included.
        suspects = [
            line.split()[0] for line in repository.git("rev-list", "--bisect-all", bad, *outside).splitlines()
        ]
        commit = next((commit for commit in suspects if commit != bad and commit not in skipped), None)
        if commit is None:
            return repository.git("rev-list", "--reverse", "--topo-order", bad, *outside).split()
        try:
            change = judge(commit).change
        except DoesNotRun:
            tell(f"{repository.title(commit)}: does not run")
            change = "not comparable"
        if change == "worse":
            bad = commit
        elif change in ("same", "better"):
            cleared.append(commit)
        else:
            skipped.add(commit)
