"""`harness history`."""

from pathlib import Path

from . import _options as options

ASV = Path(".asv")


def history(out: options.Store = options.STORE) -> None:
    """Export the stored runs to asv, build its site, and print where each series stepped."""
    from harness.history.asv_export import export, publish
    from harness.history.change_points import change_points
    from harness.history.repository import Repository
    from harness.history.series import ANY_MACHINE, gather
    from harness.reports import comparison, terminal
    from harness.results.documents import skim_record
    from harness.results.store import stored_runs

    repository = Repository.around(Path.cwd())
    repository.require_history()
    on_branch = set(repository.git("rev-list", "--first-parent", repository.resolve("HEAD")).split())
    dates = repository.commit_dates()
    found = gather(map(skim_record, stored_runs(out)), {commit: index for index, commit in enumerate(dates)})
    asides = {
        "runs of uncommitted work": found.dirty,
        "runs of no commit in this repository": found.foreign,
        "values from other data or an earlier version of their claim": found.outdated,
    }
    left_out = "".join(f" Left out, {what}: {count}." for what, count in asides.items() if count)
    if not found.series:
        raise ValueError(
            f"{out} holds no run of a clean commit. Commit your work, then use `harness run`.{left_out}"
        )
    if not ASV.exists():  # once committed, each rebuild would make the next run dirty
        ASV.mkdir()
        (ASV / ".gitignore").write_text("*\n")
    export(found, dates, ASV / "results")
    points = publish(repository, ASV / "results", ASV / "html")

    rows = []
    for key, series in sorted(found.series.items()):
        where = key.profile + f" on {key.machine}" * (key.machine != ANY_MACHINE)
        for step in change_points(series, on_branch):
            span = int(
                repository.git("rev-list", "--count", "--first-parent", f"{step.before}..{step.after}")
            )
            commit = repository.title(step.after) + f" (or one of the {span - 1} before it)" * (span > 1)
            rows.append((*comparison.row(step.comparison)[:5], commit, where))
    console = terminal.console()
    if rows:
        header = ("id", "before", "after", "difference", "change", "commit", "series")
        terminal.print_table(console, "Change points", header, rows)
    terminal.say(
        console, f"Runs: {found.runs}. Series: {len(found.series)}. Change points: {len(rows)}.{left_out}"
    )
    serve = f"python -m http.server -b localhost -d {ASV}/html"
    terminal.say(console, f"The site draws {points} points on this branch. See it: {serve}")
