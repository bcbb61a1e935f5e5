"""`harness cache`."""

from typing import Annotated

import typer

cache = typer.Typer(help="Show or clear the cache of artifacts and environments.")


@cache.callback(invoke_without_command=True)
def _show_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_()


@cache.command("list")
def list_() -> None:
    """Show what the cache holds."""
    from harness.locations import cache_folder
    from harness.reports import terminal
    from harness.runner.inventory import downloads, rebuildable

    sizes: dict[tuple[str, str], list[int]] = {}
    for stored in (*rebuildable(), *downloads()):
        sizes.setdefault((stored.kind, stored.name), []).append(stored.size)
    console = terminal.console()
    if rows := [(*key, str(len(each)), f"{sum(each) / 1e6:,.1f}") for key, each in sizes.items()]:
        terminal.print_table(console, "", ("kind", "name", "entries", "MB"), rows)
    terminal.say(console, f"{cache_folder()} holds {sum(map(sum, sizes.values())) / 1e6:,.1f} MB.")


@cache.command()
def clear(
    names: Annotated[
        list[str] | None, typer.Argument(help="As `harness cache` shows them. Default: all.")
    ] = None,
) -> None:
    """Remove artifacts and environments. Downloads stay, and so does what a run is using."""
    from harness.claims.suites import unknown
    from harness.runner.inventory import rebuildable

    found = list(rebuildable())
    known = {stored.name for stored in found}
    for name in names or ():
        if name not in known:
            raise unknown("artifact or environment", name, known)
    outcomes = [(stored.size, stored.remove()) for stored in found if not names or stored.name in names]
    removed = [size for size, gone in outcomes if gone]
    in_use = f" Left in use: {len(outcomes) - len(removed)}." * (len(removed) < len(outcomes))
    print(f"Entries removed: {len(removed)} ({sum(removed) / 1e6:,.1f} MB).{in_use}")
