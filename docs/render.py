"""Fill the pages in docs/templates/ from the published run, and draw their figures.

    python docs/render.py [PAGE]...

The run is results/published/result.json. Templates are Jinja, and call the public methods of `Page`.
Prose that rests on a result goes through `says` or `holds`, so a page that the record contradicts is not
written, and the exit code is 1.
"""

import argparse
import io
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from harness.claims.notes import Curve, Table
from harness.claims.spec import ClaimResult
from harness.reports import markdown, phrases
from harness.results.documents import RECORD_NAME, read_record
from harness.results.record import Record

DOCS = Path(__file__).parent
PUBLISHED = DOCS.parent / "results" / "published"

# With these, the same record gives the same file.
_SVG: Any = {"svg.hashsalt": "figure", "svg.fonttype": "none"}
_MOST_MARKERS = 20


class Page:
    """What a template can ask of the record. A claim is named by its id, and evidence by its title."""

    def __init__(self, record: Record) -> None:
        self._run = record.run
        self._found = {claim.id: claim for claim in record.claims}
        self._figures: dict[str, bytes] = {}

    def claim(self, claim_id: str) -> ClaimResult:
        """The raw result, for its `value`, `verdict`, `samples`, `evidence` and so on."""
        if claim_id not in self._found:
            raise ValueError(f"the record lacks {claim_id}")
        claim = self._found[claim_id]
        if claim.verdict in ("skipped", "error"):
            raise ValueError(f"{claim_id} was not measured ({claim.verdict}: {claim.reason})")
        return claim

    def says(self, claim_id: str, verdict: str, words: str = "") -> str:
        """`words`, which are true only under this verdict."""
        found = self.claim(claim_id).verdict
        return self.holds(found == verdict, f"{claim_id} is {verdict}, not {found}") + words

    def holds(self, condition: object, statement: str) -> str:
        """Nothing, if the condition behind a statement in the prose is true."""
        if not condition:
            raise ValueError(f"the record contradicts the prose, which says that {statement}")
        return ""

    def value(self, claim_id: str) -> str:
        claim = self.claim(claim_id)
        return phrases.number(claim.value, claim.target)

    def measured(self, claim_id: str) -> str:
        """The value with its interval and unit."""
        claim = self.claim(claim_id)
        return markdown.escape(f"{phrases.measured(claim, claim.target)} {claim.unit}")

    def verdicts(self, *names: str) -> str:
        """A table of these claims. A suite's name stands for all of its claims."""
        ids = [i for name in names for i in [i for i in self._found if i.startswith(f"{name}.")] or [name]]
        rows = [
            (phrases.name(c), c.statement, phrases.claimed(c), phrases.measured(c, c.target), c.verdict)
            for c in map(self.claim, ids)
        ]
        return markdown.table(("Claim", "Statement", "Claimed", "Measured", "Verdict"), rows)

    def raw(self, claim_id: str, title: str) -> Any:
        """Evidence as it is stored: a number, text, a `Table` or a `Curve`."""
        evidence = self.claim(claim_id).evidence
        if title not in evidence:
            raise ValueError(f"{claim_id} has no evidence {title!r}; it has {list(evidence)}")
        return evidence[title]

    def evidence(self, claim_id: str, title: str) -> str:
        """Evidence as Markdown."""
        item = self.raw(claim_id, title)
        if not isinstance(item, Table | Curve):
            return markdown.escape(phrases.number(item))
        _, header, rows = phrases.text_table(title, item)
        return markdown.table(header, rows)

    def column(self, claim_id: str, title: str, name: str) -> dict[Any, Any]:
        """One column of a table, keyed by each row's first cell."""
        table = self.raw(claim_id, title)
        if name not in table.columns:
            raise ValueError(f"{title!r} of {claim_id} has no column {name!r}; it has {table.columns}")
        return {row[0]: row[table.columns.index(name)] for row in table.rows}

    def figure(
        self, claim_id: str, title: str, caption: str, *, x: str = "", y: Sequence[str] = (), **axes: Any
    ) -> str:
        """A curve, or a table's columns `y` against its column `x`. `axes` go to matplotlib's `Axes.set`."""
        item = self.raw(claim_id, title)
        if isinstance(item, Table):
            xs = [row[item.columns.index(x)] for row in item.rows]
            ys = {name: [row[item.columns.index(name)] for row in item.rows] for name in y}
            item = Curve(x, ", ".join(y), {name: list(zip(xs, ys[name], strict=True)) for name in y})
        with matplotlib.rc_context(_SVG):
            plot = _axes(3.6)
            for name, points in item.series.items():
                # Text in a series stands for a value that is not finite.
                numbers = [point for point in points if all(isinstance(v, int | float) for v in point)]
                marker = "o" if len(numbers) <= _MOST_MARKERS else ""
                plot.plot(*zip(*numbers, strict=True), marker=marker, markersize=4, label=name)
            plot.set(**{"xlabel": item.x_label, "ylabel": item.y_label} | axes)
            plot.legend(frameon=False)
            return self._keep(plot, f"{claim_id} {title}", caption)

    def intervals(self, name: str, caption: str, *claim_ids: str, **axes: Any) -> str:
        """Claims in one unit, each with its samples, its 95% interval and its target's bounds."""
        claims = [self.claim(claim_id) for claim_id in claim_ids]
        with matplotlib.rc_context(_SVG):
            plot = _axes(1 + 0.45 * len(claims))
            for row, claim in enumerate(claims):
                bounds = [end for end in (claim.target.low, claim.target.high) if end is not None]
                plot.vlines(bounds, row - 0.4, row + 0.4, color="black", linewidth=1)
                plot.hlines([row], *(claim.interval or claim.samples[:1] * 2), linewidth=7, alpha=0.35)
                plot.plot(claim.samples, [row] * len(claim.samples), "o", color="C0", markersize=3)
            plot.set_yticks(range(len(claims)), [f"{claim.id}: {claim.verdict}" for claim in claims])
            plot.set(**{"xlabel": claims[0].unit, "ylim": (len(claims) - 0.5, -0.5)} | axes)
            return self._keep(plot, name, caption)

    def provenance(self) -> str:
        """A sentence that names the run."""
        run = self._run
        self.holds(run.profile == "full" and run.commit and not run.dirty, "the run is full and of a commit")
        return (
            "Every measured value and figure on this page is drawn from "
            "[the published run](../results/published): the full profile "
            f"of commit {run.commit:.7}, with seed {run.seed}, on {run.machine.kind}.\n"
            "`harness show ID` gives a claim's method."
        )

    def _keep(self, plot: Axes, name: str, caption: str) -> str:
        path, content = f"figures/{re.sub('[^a-z0-9]+', '-', name.lower()).strip('-')}.svg", io.BytesIO()
        plot.figure.savefig(content, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
        self._figures[path] = content.getvalue()
        return f"![{markdown.escape(caption)}]({path})"


def render(template: Path) -> dict[str, bytes]:
    """The page and its figures, by their paths within the docs."""
    page = Page(read_record(PUBLISHED / RECORD_NAME))
    calls = {name: getattr(page, name) for name in vars(Page) if not name.startswith("_")}
    jinja = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.filters["number"] = phrases.number
    body = jinja.from_string(template.read_text(encoding="utf-8")).render(calls)
    notice = f"<!-- Made by docs/render.py. Edit docs/templates/{template.name} instead. -->"
    return {template.name: f"{notice}\n{body.strip()}\n".encode(), **page._figures}


def _axes(height: float) -> Axes:
    plot = Figure(figsize=(7, height), layout="constrained").subplots()
    plot.spines[["top", "right"]].set_visible(False)
    plot.grid(alpha=0.25)
    return plot


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="such as whitepaper; all by default")
    parser.add_argument("--docs", default=DOCS, type=Path, metavar="DIR", help="the folder with templates/")
    options = parser.parse_args()
    folder = options.docs / "templates"
    templates = [folder / f"{Path(page).stem}.md" for page in options.pages] or sorted(folder.glob("*.md"))
    failed = False
    for template in templates:
        try:
            files = render(template)
        except (OSError, ValueError, jinja2.TemplateError) as error:
            print(f"{template.name} was not written: {error}", file=sys.stderr)
            failed = True
            continue
        for name, content in files.items():
            (options.docs / name).parent.mkdir(exist_ok=True)
            (options.docs / name).write_bytes(content)
        print(f"Wrote {', '.join(files)}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
