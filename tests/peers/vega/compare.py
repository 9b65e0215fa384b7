"""Compares two pictures' marks: their number, their series, and their positions as a share of each axis."""

import re
from bisect import bisect_left
from collections import defaultdict
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from math import dist
from statistics import correlation, fmean

from marks import Layer, Mark, View

# Vega rounds to pixels and leaves one between bins.
SLACK_PIXELS = 1.6
SLACK_SHARE = 0.003
# How far the padding of bands and bars, which is a matter of looks, may move the ends of the data.
MAX_PADDING = 0.3
KINDS = {
    "rect": {"bar", "rect", "tick"},
    "symbol": {"point"},
    "trail": {"line"},
}

Place = tuple[float, ...]


class Difference(Exception):
    """The first way in which the pictures are not alike."""


@dataclass
class Leeway:
    """What the spec says that changes how closely the pictures can be held to one another."""

    has_padding: bool
    has_own_colours: bool
    has_own_labels: bool
    # Pixels by which a mark is nudged, such as a label away from its bar.
    nudge: float


def compare(theirs: list[View], ours: list[View], legend: dict[str, str], leeway: Leeway) -> None:
    if len(theirs) != len(ours):
        raise Difference(f"{len(ours)} plots for {len(theirs)}")
    for index, (their_view, our_view) in enumerate(zip(theirs, ours, strict=True)):
        with suppress(Difference):
            compare_views(deepcopy(their_view), deepcopy(our_view), legend, leeway, may_stretch=False)
            continue
        try:
            compare_views(their_view, our_view, legend, leeway, may_stretch=True)
        except Difference as difference:
            raise Difference(f"plot {index + 1}: {difference}") from None


def compare_views(theirs: View, ours: View, legend: dict[str, str], leeway: Leeway, may_stretch: bool) -> None:
    their_kinds, our_kinds = ([layer.kind for layer in view.layers.values()] for view in (theirs, ours))
    if len(their_kinds) != len(our_kinds) or any(
        our not in KINDS.get(their, {their}) for their, our in zip(their_kinds, our_kinds, strict=True)
    ):
        raise Difference(f"the layers are {our_kinds} for {their_kinds}")
    pairs = list(zip(theirs.layers.values(), ours.layers.values(), strict=True))
    is_pie = "arc" in their_kinds
    slack = [SLACK_SHARE + (0 if is_pie else SLACK_PIXELS / length) for length in theirs.size]

    is_padded = [leeway.has_padding] * 2
    for their, our in pairs:
        if their.kind == "arc":
            their.marks, our.marks = join_slices(their.marks), join_slices(our.marks)
        # Vega draws a constant again for each row.
        if len(their.marks) > len(our.marks) and len({(mark.x, mark.y) for mark in their.marks}) == len(our.marks):
            their.marks = list({(mark.x, mark.y): mark for mark in their.marks}.values())
        if len(their.marks) != len(our.marks):
            raise Difference(f"{len(our.marks)} {our.kind} marks for {len(their.marks)}")
        for along, axis in enumerate("xy"):
            if their.kind == "rect" and is_thickness(their, axis, slack[along]):
                is_padded[along] = True
                for mark in their.marks + our.marks:
                    setattr(mark, axis, (fmean(getattr(mark, axis)),) * 2)
    for along, axis in enumerate("xy"):
        if is_padded[along] and may_stretch:
            remove_padding(pairs, ours, axis, along)
    for their, our in pairs:
        nudged = [most + leeway.nudge / length for most, length in zip(slack, theirs.size, strict=True)]
        compare_layers(their, our, nudged, legend, leeway)
    if not leeway.has_own_labels:
        compare_labels(theirs, ours, is_padded)


def join_slices(slices: list[Mark]) -> list[Mark]:
    joined: list[Mark] = []
    for mark in sorted(slices, key=lambda mark: mark.x):
        if joined and joined[-1].colour == mark.colour:
            joined[-1].x = (joined[-1].x[0], mark.x[1])
        else:
            joined.append(mark)
    return joined


def is_thickness(layer: Layer, axis: str, slack: float) -> bool:
    """Whether all marks are as long along an axis, so that only their middles say anything."""
    lengths = [abs(getattr(mark, axis)[1] - getattr(mark, axis)[0]) for mark in layer.marks]
    return max(lengths) - min(lengths) <= slack + 0.11 * min(lengths)


def remove_padding(pairs: list[tuple[Layer, Layer]], ours: View, axis: str, along: int) -> None:
    """Stretches our marks along an axis so that the first and the last are where theirs are."""

    def is_placed(layer: Layer) -> bool:
        return any(sorted(round(end, 2) for end in getattr(mark, axis)) != [0, 1] for mark in layer.marks)

    placed = [pair for pair in pairs if is_placed(pair[0])]
    if not placed:
        return
    their_ends, our_ends = (
        [end for pair in placed for mark in pair[side].marks for end in getattr(mark, axis)] for side in (0, 1)
    )
    low, high, our_low, our_high = min(their_ends), max(their_ends), min(our_ends), max(our_ends)
    if max(abs(low - our_low), abs(high - our_high)) > MAX_PADDING:
        raise Difference(f"{axis} runs from {our_low:.2f} to {our_high:.2f} for {low:.2f} to {high:.2f}")
    stretch = (high - low) / (our_high - our_low) if our_high - our_low > 1e-3 else 1
    for _, layer in placed:
        for mark in layer.marks:
            setattr(mark, axis, tuple(low + (end - our_low) * stretch for end in getattr(mark, axis)))
    for label, share in ours.labels[along].items():
        ours.labels[along][label] = low + (share - our_low) * stretch


def compare_layers(theirs: Layer, ours: Layer, slack: list[float], legend: dict[str, str], leeway: Leeway) -> None:
    # The median of a box plot is white unless its box is empty.
    is_median = ours.kind == "tick" and any(mark.colour == "white" for mark in theirs.marks)
    if ours.is_shaded or ours.is_faded or is_median or len({mark.series for mark in theirs.marks}) == 1:
        matched = match(theirs.marks, ours.marks, theirs.kind, slack)
    else:
        matched = match_series(theirs, ours, slack)

    for their, our in matched:
        label = legend.get(their.colour, "")
        is_named = (
            1 < len(legend) < 10 and re.fullmatch(r"[A-Za-z ]+", label) and label != "null" and not ours.is_shaded
        )
        is_varied = their.colour != matched[0][0].colour
        # Series that lie on top of one another can be paired either way.
        alike = (mark for mark in ours.marks if (mark.x, mark.y) == (our.x, our.y))
        if (
            is_named
            and is_varied
            and our.text
            and theirs.kind != "text"
            and label not in our.text
            and not any(label in mark.text for mark in alike)
            and not leeway.has_own_labels
        ):
            raise Difference(f"“{our.text}” stands where {label} does")
        if theirs.kind == "text" and not is_same_text(their.text, our.text):
            raise Difference(f"the text is “{our.text}” for “{their.text}”")
    if ours.is_shaded and not leeway.has_own_colours:
        check_trend("shades", [(darkness(their), darkness(our)) for their, our in matched])
    if ours.is_faded:
        check_trend("opacities", [(their.opacity, our.opacity) for their, our in matched])
    if theirs.kind == "symbol" and all(our.size for _, our in matched):
        check_trend("sizes", [(their.size**0.5, our.size) for their, our in matched])


def match_series(theirs: Layer, ours: Layer, slack: list[float]) -> list[tuple[Mark, Mark]]:
    their_series, our_series = defaultdict(list), defaultdict(list)
    for series, layer in ((their_series, theirs), (our_series, ours)):
        for mark in layer.marks:
            series[mark.series].append(mark)
    # Vega has ten colours, and then begins again.
    if len(our_series) > len(their_series) >= 10:
        return match(theirs.marks, ours.marks, theirs.kind, slack)
    if len(their_series) != len(our_series):
        raise Difference(f"{len(our_series)} series for {len(their_series)}")

    matched = []
    unmatched = list(our_series.values())
    for marks in their_series.values():
        candidates = [candidate for candidate in unmatched if len(candidate) == len(marks)]
        for candidate in sorted(candidates, key=partial(distance_between, marks)):
            try:
                matched += match(marks, candidate, theirs.kind, slack)
            except Difference:
                continue
            unmatched.remove(candidate)
            break
        else:
            match(theirs.marks, ours.marks, theirs.kind, slack)
            raise Difference(f"no series has the marks of the one in {marks[0].colour}")
    return matched


def distance_between(theirs: list[Mark], ours: list[Mark]) -> float:
    centres = [
        [fmean(end for mark in marks for end in getattr(mark, axis)) for axis in "xy"] for marks in (theirs, ours)
    ]
    return dist(*centres)


def place_of(mark: Mark, kind: str) -> Place:
    if kind in ("rect", "rule"):
        # Vega lets a bar run on past the end of its axis.
        return tuple(min(max(end, 0), 1) for end in (*sorted(mark.x), *sorted(mark.y)))
    return (*mark.x, *mark.y)


def match(theirs: list[Mark], ours: list[Mark], kind: str, slack: list[float]) -> list[tuple[Mark, Mark]]:
    """Pairs each of their marks with the nearest of ours that is left."""
    slacks = [slack[0], slack[0], slack[1], slack[1]]
    in_order = list(zip(theirs, ours, strict=True))
    gaps = (zip(place_of(their, kind), place_of(our, kind), slacks, strict=True) for their, our in in_order)
    if all(abs(a - b) <= most for gap in gaps for a, b, most in gap):
        return in_order

    ours = sorted(ours, key=lambda mark: mark.size)
    left = sorted((place_of(mark, kind), index) for index, mark in enumerate(ours))
    matched = []
    for mark in sorted(theirs, key=lambda mark: (place_of(mark, kind), mark.size)):
        place = place_of(mark, kind)
        near = range(bisect_left(left, ((place[0] - slacks[0],),)), bisect_left(left, ((place[0] + slacks[0],),)))
        distances = [
            ([abs(a - b) / most for a, b, most in zip(place, left[at][0], slacks, strict=True)], at) for at in near
        ]
        fitting = [(sum(distance), at) for distance, at in distances if max(distance) <= 1]
        if not fitting:
            nearest = min(left, key=lambda other: sum(abs(a - b) for a, b in zip(place, other[0], strict=True)))
            shown = [[round(share, 3) for share in shares] for shares in (place, nearest[0])]
            raise Difference(f"no {kind} is at {shown[0]}; the nearest is at {shown[1]}")
        matched.append((mark, ours[left.pop(min(fitting)[1])[1]]))
    return matched


def number_of(text: str) -> float | None:
    found = re.fullmatch(r"(-?)\$?([\d,]*\.?\d+)([kMBG%]?)", text.replace("−", "-"))
    if not found:
        return None
    sign, digits, suffix = found.groups()
    return float(sign + digits.replace(",", "")) * {"k": 1e3, "M": 1e6, "B": 1e9, "G": 1e9, "%": 0.01, "": 1}[suffix]


def is_same_text(theirs: str, ours: str) -> bool:
    their_number, our_number = number_of(theirs or "0"), number_of(ours)
    if their_number is not None and our_number is not None:
        return abs(their_number - our_number) <= 0.006 * abs(their_number)
    return theirs.replace("−", "-").replace("null", "∅").strip().startswith(ours.strip().removesuffix("…"))


def darkness(mark: Mark) -> float:
    if mark.colour.startswith("#"):
        parts = [int(mark.colour[at : at + 2], 16) for at in (1, 3, 5)]
    else:
        parts = [int(part) for part in re.findall(r"\d+", mark.colour)]
    return -sum(parts)


def check_trend(what: str, pairs: list[tuple[float, float]]) -> None:
    theirs, ours = zip(*pairs, strict=True)
    if len(set(theirs)) > 1 and (len(set(ours)) == 1 or correlation(theirs, ours) < 0.8):
        raise Difference(f"the {what} do not rise and fall with theirs")


def compare_labels(theirs: View, ours: View, is_padded: list[bool]) -> None:
    """A name or a number that is on both axes must stand at the same place."""
    for along, axis in enumerate("xy"):
        their_places, our_places = (
            {number_of(label) or label: share for label, share in view.labels[along].items()} for view in (theirs, ours)
        )
        for label in their_places.keys() & our_places.keys():
            # A period's label stands under the middle of its bar here, and at its start there.
            most = 0.02 + (0.6 / len(our_places) if is_padded[along] else 0)
            if abs(their_places[label] - our_places[label]) > most:
                raise Difference(f"“{label}” is at {our_places[label]:.2f} of {axis} for {their_places[label]:.2f}")
