"""Reads the marks of a picture back, from Vega's scenegraph or from askgrid's SVG, as shares of their axes."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any
from xml.etree.ElementTree import Element, fromstring

Point = tuple[float, float]
Item = dict[str, Any]


@dataclass
class Mark:
    """A box, a point, or one segment of a line or of an area's edge. y runs down."""

    x: Point
    y: Point
    series: tuple[Any, ...]
    colour: str = ""
    size: float = 0
    text: str = ""
    opacity: float = 1


@dataclass
class Layer:
    kind: str
    marks: list[Mark] = field(default_factory=list)
    # Its marks have colours from a ramp, or opacities of their own.
    is_shaded: bool = False
    is_faded: bool = False


@dataclass
class View:
    size: Point
    layers: dict[Any, Layer] = field(default_factory=dict)
    # For x and y, the share at which each label stands.
    labels: tuple[dict[str, float], dict[str, float]] = field(default_factory=lambda: ({}, {}))


def segments(corners: list[Point]) -> Iterator[tuple[Point, Point]]:
    for start, end in pairwise(corners):
        yield (start[0], end[0]), (start[1], end[1])


def of_vega(scene: Item) -> tuple[list[View], dict[str, str]]:
    """The views in reading order, and the label of each colour in the legends."""
    views: list[View] = []
    legend: dict[str, str] = {}
    read_view(scene["scenegraph"]["items"][0], views, legend)
    return [view for view in views if view.layers], legend


def read_view(group: Item, views: list[View], legend: dict[str, str]) -> None:
    view = View((group.get("width") or 1, group.get("height") or 1))
    views.append(view)
    for node in group.get("items", []):
        name = node.get("name") or ""
        if node["role"] == "axis":
            read_axis(node["items"][0], view)
        elif node["role"] == "legend":
            read_legend(node, legend)
        elif node["role"] == "scope" and re.search(r"(_group|cell)$", name):
            for cell in sorted(node["items"], key=lambda cell: (round(cell.get("y", 0)), cell.get("x", 0))):
                read_view(cell, views, legend)
        else:
            read_marks(node, view, (0, 0))


def read_axis(axis: Item, view: View) -> None:
    along = int(axis["orient"] in ("left", "right"))
    for node in axis["items"]:
        labels = node["items"] if node["role"] == "axis-label" else []
        counts = Counter(str(label.get("text")) for label in labels)
        for label in labels:
            text, place = str(label.get("text")), label.get("xy"[along])
            if counts[text] == 1 and place is not None:
                view.labels[along][text] = place / view.size[along]


def read_legend(node: Item, legend: dict[str, str]) -> None:
    for group in node["items"]:
        parts = {child["role"]: child["items"][0] for child in group.get("items", []) if child["items"]}
        if "legend-symbol" in parts and "legend-label" in parts:
            legend.setdefault(colour_of(parts["legend-symbol"]), str(parts["legend-label"].get("text")))
        for child in group.get("items", []):
            read_legend(child, legend)


def colour_of(item: Item) -> str:
    paints = [item.get("fill"), item.get("stroke")]
    return next((str(paint) for paint in paints if paint not in (None, "transparent", "none")), "")


def read_marks(node: Item, view: View, origin: Point) -> None:
    kind = node["marktype"]
    if kind == "group" and node["role"] in ("scope", "mark"):
        for group in node["items"]:
            for child in group["items"]:
                read_marks(child, view, (origin[0] + group.get("x", 0), origin[1] + group.get("y", 0)))
    # A selection's own marks show nothing until it is made.
    if kind == "group" or node["role"] != "mark" or not node["name"].endswith("marks"):
        return
    items = node["items"]
    if kind in ("line", "trail", "area"):
        shapes = [(items[0], shape) for shape in path_segments(kind, items)]
    else:
        shapes = [(item, extent(kind, item)) for item in items]
    width, height = (1, 1) if kind == "arc" else view.size
    for item, (x, y) in shapes:
        opacity = math.prod(item[name] for name in ("opacity", "fillOpacity") if item.get(name) is not None)
        text = item.get("text")
        if not opacity or not colour_of(item) or (kind == "text" and text in (None, "")):
            continue
        if kind == "text" and "theta" in item:
            x = (item["theta"] / math.tau * width,) * 2
            y = (0, 0)
        mark = Mark(
            ((origin[0] + x[0]) / width, (origin[0] + x[1]) / width),
            ((origin[1] + y[0]) / height, (origin[1] + y[1]) / height),
            (colour_of(item), opacity, item.get("shape"), str(item.get("strokeDash"))),
            colour_of(item),
            item.get("size", 0),
            " ".join(map(str, text)) if isinstance(text, list) else str(text),
            opacity,
        )
        view.layers.setdefault(node["name"], Layer(kind)).marks.append(mark)


def extent(kind: str, item: Item) -> tuple[Point, Point]:
    x, y = item.get("x") or 0, item.get("y") or 0
    if kind == "rect":
        return (x, x + (item.get("width") or 0)), (y, y + (item.get("height") or 0))
    if kind == "rule":
        return (x, item.get("x2", x) or 0), (y, item.get("y2", y) or 0)
    if kind == "arc":
        start, end = sorted((item["startAngle"], item["endAngle"]))
        return (start / math.tau, end / math.tau), (0, 0)
    return (x, x), (y, y)


def path_segments(kind: str, items: list[Item]) -> Iterator[tuple[Point, Point]]:
    for is_defined, group in groupby(items, lambda item: item.get("defined", True)):
        run = list(group)
        if not is_defined:
            continue
        edges = [[(item.get("x") or 0, item.get("y") or 0) for item in run]]
        if kind == "area":
            sizes = [(item.get("width") or 0, item.get("height") or 0) for item in run]
            edges.append([(x + width, y + height) for (x, y), (width, height) in zip(edges[0], sizes, strict=True)])
        for edge in edges:
            yield from segments(stepped(edge, run[0].get("interpolate", "")))


def stepped(corners: list[Point], curve: str) -> list[Point]:
    progress = {"step-before": 0, "step": 0.5, "step-after": 1}.get(curve)
    if progress is None:
        return corners
    steps = corners[:1]
    for (x1, y1), (x2, y2) in pairwise(corners):
        x = x1 + (x2 - x1) * progress
        steps += [(x, y1), (x, y2), (x2, y2)]
    return steps


def of_askgrid(svg: str) -> tuple[list[View], list[str]]:
    """The views in reading order, and the notes."""
    views: dict[str, View] = {}
    notes = []
    for group in fromstring(svg):
        if group.get("class") == "note":
            notes.append(" ".join(line.text or "" for line in group))
        elif group.get("class", "").startswith("panel"):
            read_panel(group, views.setdefault(group.attrib["data-view"], View((1, 1))))
    for view in views.values():
        view.layers = dict(sorted(view.layers.items()))
    return [view for view in views.values() if view.layers], notes


def read_panel(panel: Element, view: View) -> None:
    left, top, width, height = map(float, panel.attrib["data-bounds"].split())
    is_turned = "turned" in panel.attrib["class"]
    is_pie = any(group.get("class") == "arc" for group in panel)

    def shares(x: float, y: float) -> Point:
        across, down = (x - left) / width, (y - top) / height
        return (down, 1 - across) if is_turned else (across, down)

    for group in panel.iterfind(".//{*}g"):
        kind = group.attrib["class"]
        if kind in ("side", "bottom"):
            along = int((kind == "side") != is_turned)
            for label in group.iterfind("{*}text"):
                place = shares(float(label.attrib["x"]), float(label.attrib["y"]) - 4)
                view.labels[along].setdefault(label.text or "", place[along])
            continue
        for element in group:
            for corners in shapes_of(kind, element):
                (x1, y1), (x2, y2) = (shares(*corner) for corner in corners)
                if kind == "arc":
                    (x1, y1), (x2, y2) = corners
                elif is_pie:
                    x1 = x2 = math.atan2((x1 - 0.5) * width, (0.5 - y1) * height) / math.tau % 1
                    y1 = y2 = 0
                layer = view.layers.setdefault(int(group.attrib["data-layer"]), Layer(kind))
                layer.marks.append(mark_of(group, element, (x1, x2), (y1, y2)))
                layer.is_shaded |= ("stroke" if kind in ("rule", "tick") else "fill") in element.attrib
                layer.is_faded |= any(name.endswith("opacity") for name in element.attrib)


def corners_of(element: Element) -> list[Point]:
    pairs = (pair.split(",") for pair in element.get("points", "").split())
    return [(float(x), float(y)) for x, y in pairs]


def shapes_of(kind: str, element: Element) -> list[tuple[Point, Point]]:
    """The two corners or ends of each mark that an element draws."""
    number = {name: float(value) for name, value in element.attrib.items() if re.fullmatch(r"-?[\d.]+", value)}
    corners = corners_of(element)
    if kind == "area":
        half = len(corners) // 2
        return [*pairwise(corners[:half]), *pairwise(corners[half:][::-1])]
    if kind in ("line", "rule", "tick"):
        return list(pairwise(corners))
    if kind == "arc":
        start, end = map(float, element.attrib["data-turns"].split())
        return [((start, 0), (end, 0))]
    if kind in ("bar", "rect"):
        return [((number["x"], number["y"]), (number["x"] + number["width"], number["y"] + number["height"]))]
    if kind == "text":
        centre = (number["x"], number["y"] - 4)
    elif corners:
        xs, ys = zip(*corners, strict=True)
        centre = ((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2)
    else:
        centre = (number["cx"], number["cy"])
    return [(centre, centre)]


def mark_of(group: Element, element: Element, x: Point, y: Point) -> Mark:
    paint = "stroke" if group.get("fill") == "none" else "fill"
    colour = element.get(paint) or group.attrib[paint]
    series = (group.get(paint), group.get(f"{paint}-opacity"), group.get("data-symbol"), group.get("stroke-dasharray"))
    opacity = float(element.get(f"{paint}-opacity") or group.attrib[f"{paint}-opacity"])
    return Mark(x, y, series, colour, float(element.get("r", 0)), "".join(element.itertext()), opacity)
