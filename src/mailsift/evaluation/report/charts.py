"""The report's charts, as SVG to put in a page. No text from mail is ever drawn in them."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.metrics import roc_curve

from mailsift.config.settings import Thresholds

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, VERMILION, ORANGE = "#2b8cc9", "#d55e00", "#e69f00"
_INK = "#010203"  # Stands for the page's text colour, which may be light or dark.
_STYLE: Any = {
    "svg.fonttype": "none",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.12,
    "legend.frameon": False,
    **dict.fromkeys(
        ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color", "grid.color"), _INK
    ),
}
_PERCENT = FuncFormatter(lambda share, _: f"{100 * share:g}%")
_EXTREME = 1e-4  # Probabilities closer than this to 0 or 1 are drawn at the edge.
_STRETCHES = 12


class Chart:
    def __init__(self, name: str, x_label: str, y_label: str) -> None:
        self._name, self._labels = name, {"xlabel": x_label, "ylabel": y_label}
        self.svg = ""

    @contextmanager
    def drawn(self) -> Iterator[Axes]:
        # The salt keeps the ids of one page's charts apart.
        with rc_context(_STYLE | {"svg.hashsalt": self._name}):
            figure = Figure((5.6, 3.6), layout="constrained")
            axes = figure.add_subplot(**self._labels)
            yield axes
            axes.legend(
                loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0.2, columnspacing=1.2
            )
            text = io.StringIO()
            no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            figure.savefig(text, format="svg", transparent=True, metadata=no_metadata)
        self.svg = "<svg" + text.getvalue().partition("<svg")[2].replace(_INK, "currentColor")


def histogram(probabilities: Floats, is_spam: Flags, thresholds: Thresholds) -> str:
    def place(probability: Any) -> Any:
        return logit(np.clip(probability, _EXTREME, 1 - _EXTREME))

    chart = Chart("histogram", "spam probability", "messages")
    with chart.drawn() as axes:
        edges = np.linspace(place(0), place(1), 41).tolist()
        for label, among, colour in ("ham", ~is_spam, BLUE), ("spam", is_spam, VERMILION):
            axes.hist(place(probabilities[among]), edges, color=colour, alpha=0.65, label=label)
        axes.axvline(
            place(thresholds.review), color=_INK, linestyle=":", label=f"review {thresholds.review:g}"
        )
        axes.axvline(place(thresholds.spam), color=_INK, linestyle="--", label=f"spam {thresholds.spam:g}")
        ticks = (0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999)
        axes.set_xticks(place(ticks), [f"{tick:g}" for tick in ticks])
        _counts(axes)
    return chart.svg


def spam_trade_off(probabilities: Floats, is_spam: Flags, thresholds: Thresholds) -> str:
    chart = Chart("trade-off", "ham at or above the threshold", "spam below it")
    with chart.drawn() as axes:
        caught_ham, caught_spam, _ = roc_curve(is_spam, probabilities)
        axes.plot(caught_ham, 1 - caught_spam, color=BLUE, label="any threshold", clip_on=False)
        for name, threshold, colour in (
            ("review", thresholds.review, ORANGE),
            ("spam", thresholds.spam, VERMILION),
        ):
            above = probabilities >= threshold
            point = above[~is_spam].mean(), 1 - above[is_spam].mean()
            axes.plot(*point, "o", color=colour, label=f"{name} {threshold:g}", clip_on=False, zorder=3)
        axes.set_xscale("symlog", linthresh=0.001)
        axes.set_yscale("symlog", linthresh=0.001)
        _shares(axes, x=True)
    return chart.svg


def filing_trade_off(
    confidences: Floats, right: Flags, filed: Flags, offered: Flags, precision: float
) -> str:
    chart = Chart("filing trade-off", "share of the mail filed", "of that, right")
    with chart.drawn() as axes:
        ranked = right[offered][np.argsort(-confidences[offered], kind="stable")]
        counts = np.arange(1, len(ranked) + 1)
        shown = counts >= len(ranked) / 50  # The first few say little and swing widely.
        precisions = ranked.cumsum() / counts
        axes.plot(counts[shown] / len(right), precisions[shown], color=BLUE, label="any fixed cut-off")
        axes.axhline(precision, color=_INK, linestyle=":", label="wanted")
        if filed.any():
            axes.plot(
                filed.mean(), right[filed].mean(), "o", color=VERMILION, label="as replayed", clip_on=False
            )
        low = axes.get_ylim()[0]
        _shares(axes, x=True)
        axes.set_ylim(max(low, 0), 1.003)
    return chart.svg


def filing_histogram(confidences: Floats, right: Flags) -> str:
    chart = Chart("filing histogram", "confidence", "messages")
    with chart.drawn() as axes:
        for label, among, colour in ("best folder right", right, BLUE), ("wrong", ~right, VERMILION):
            axes.hist(confidences[among], 40, range=(0, 1), color=colour, alpha=0.65, label=label)
        axes.xaxis.set_major_formatter(_PERCENT)
        _counts(axes)
    return chart.svg


def reliability(name: str, said: Floats, happened: Flags, x_label: str, y_label: str) -> str:
    chart = Chart(name, x_label, y_label)
    with chart.drawn() as axes:
        bins = np.minimum((said * 10).astype(np.intp), 9)
        sizes = np.bincount(bins)
        means, shares = (
            np.bincount(bins, values)[sizes > 0] / sizes[sizes > 0] for values in (said, happened)
        )
        sizes = sizes[sizes > 0]
        axes.plot((0, 1), (0, 1), color=_INK, linestyle=":", label="ideal")
        error = np.average(np.abs(means - shares), weights=sizes)
        axes.plot(means, shares, color=BLUE, label=f"measured (calibration error {error:.3f})")
        axes.scatter(means, shares, 12 + 160 * np.sqrt(sizes / sizes.max()), BLUE, alpha=0.7, clip_on=False)
        _shares(axes, x=True)
    return chart.svg


def learning_curve(name: str, events: Mapping[str, Flags], colours: Sequence[str]) -> str:
    chart = Chart(name, "messages seen", "share of the mail")
    with chart.drawn() as axes:
        for (label, flags), colour in zip(events.items(), colours, strict=True):
            ends = np.unique(np.linspace(0, len(flags), _STRETCHES + 1).astype(np.intp))
            shares = [flags[start:end].mean() for start, end in pairwise(ends)]
            axes.plot(ends[1:], shares, "o-", markersize=3, color=colour, label=label, clip_on=False)
        top = min(max(axes.get_ylim()[1], 0.01), 1)
        _shares(axes, x=False)
        axes.set(xlim=(0, None), ylim=(0, top))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.xaxis.set_major_formatter("{x:,.0f}")
    return chart.svg


def _counts(axes: Axes) -> None:
    axes.set_yscale("symlog", linthresh=1, linscale=0.4)
    axes.yaxis.set_major_formatter("{x:,.0f}")


def _shares(axes: Axes, x: bool) -> None:
    axes.set_ylim(0, 1)
    if x:
        axes.set_xlim(0, 1)
    for axis in (axes.xaxis, axes.yaxis) if x else (axes.yaxis,):
        axis.set_major_formatter(_PERCENT)
        axis.set_minor_locator(NullLocator())
