import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import Curve
from harness.claims.notes import storable
from harness.reports import markdown, phrases, plots
from harness.reports.scales import fitted


@pytest.mark.parametrize(
    ("values", "log", "labels"),
    [
        (range(1, 3001), False, ["0", "1,000", "2,000", "3,000"]),
        ([1.5, 2, 4.4], False, ["2", "3", "4"]),
        ([-1000, 1, 10], False, ["-1,000", "-500", "0"]),
        ([0.001, 0.01, 0.1], True, ["0.001", "0.003", "0.01", "0.03", "0.1"]),
        ([1e-9, 1e-6, 1e-3, 1], True, ["1e-9", "1e-7", "1e-5", "0.001", "0.1"]),
        ([0, 1, 10, 100, 1000], True, ["0", "1", "10", "100", "1,000"]),
        ([7, 7], False, ["7"]),
    ],
)
def test_axes_suit_their_data(values, log, labels):
    scale = fitted(values)
    assert (scale.log, [tick.label for tick in scale.ticks()]) == (log, labels)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.floats(0, 1e4), min_size=1, max_size=6))
def test_any_values_keep_their_order_and_ticks_lie_where_they_say(values):
    scale = fitted(values)
    places = [scale.place(value) for value in sorted(values)]
    assert places == sorted(places)
    assert 0 < places[0] <= places[-1] < 100
    ticks = scale.ticks()
    assert 1 <= len(ticks) <= 8
    for at, label in ticks:
        assert at == scale.place(float(label.replace(",", "")))


CELLS = st.floats() | st.integers() | st.sampled_from([None, "a", "", 0, 10**400])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from("abc"), st.lists(st.tuples(CELLS, CELLS), max_size=4)))
def test_every_point_of_any_curve_is_drawn_or_counted(series):
    curve = storable(Curve("x", "y", series))
    _, header, rows = phrases.text_table("", curve)
    assert len(rows) >= max(map(len, series.values()), default=0)
    assert markdown.table(header, rows).count("\n") == len(rows) + 1
    if chart := plots.chart(curve):
        assert sum(line.path.count(",") for line in chart.lines) + chart.left_out == sum(
            map(len, series.values())
        )
        assert all(0 < at < 100 for line in chart.lines for point in line.markers for at in point)
