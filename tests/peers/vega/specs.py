"""Rows to draw, and seeded random specs of the kinds that agents write."""

from random import Random
from typing import Any

Spec = dict[str, Any]
SCHEMA = "https://vega.github.io/schema/vega-lite/v5.json"


def rows(seed: int, has_nulls: bool = False) -> list[Spec]:
    random = Random(seed)
    return [
        {
            "region": random.choice(["North", "South", "East", "West", "Central"]),
            "product": random.choice(["Tea", "Coffee", "Cocoa"]),
            "channel": random.choice(["Shop", "Web"]),
            "day": f"{random.choice([2025, 2026])}-{random.randint(1, 12):02}-{random.randint(1, 28):02}",
            "at": f"2026-03-{random.randint(1, 4):02}T{random.randint(0, 23):02}:30:00{random.choice(['Z', '+09:00'])}",
            "sales": None if has_nulls and random.random() < 0.1 else round(random.uniform(5, 900), 2),
            "profit": round(random.uniform(-200, 400), 1),
            "units": random.randint(1, 60),
            "shop": {"city": random.choice(["Oslo", "Lima", "Pune"])},
            "tags": random.sample(["new", "sale", "gift"], random.randint(0, 2)),
        }
        for _ in range(random.randint(30, 70))
    ]


def with_rows(named: dict[str, Spec]) -> list[tuple[str, Spec]]:
    return [(name, {"$schema": SCHEMA, "data": {"values": rows(0)}, **spec}) for name, spec in named.items()]


def random_spec(seed: int) -> Spec:
    random = Random(seed)
    mark = random.choice(["bar", "bar", "bar", "line", "area", "point", "tick"])
    base_axis, value_axis = "yx" if mark in ("bar", "point", "tick") and random.random() < 0.4 else "xy"
    encoding = {base_axis: base(random, value_axis), value_axis: measure(random, mark)}
    is_discrete = encoding[base_axis]["type"] in ("nominal", "ordinal")
    if random.random() < 0.6:
        encoding["color"] = {"field": "product", "type": "nominal"}
        if random.random() < 0.25:
            encoding["color"]["scale"] = {"domain": ["Tea", "Cocoa", "Coffee"]}
        if is_discrete and mark == "bar" and random.random() < 0.4:
            encoding[f"{base_axis}Offset"] = {"field": random.choice(["product", "channel"]), "type": "nominal"}
        if mark in ("bar", "area") and random.random() < 0.4:
            encoding[value_axis]["stack"] = random.choice(["normalize", "center", None])
        if mark == "bar" and random.random() < 0.2:
            encoding["order"] = {
                "field": "product",
                "type": "nominal",
                "sort": random.choice(["ascending", "descending"]),
            }
    if random.random() < 0.2:
        encoding[random.choice(["row", "column"])] = {"field": "channel", "type": "nominal"}
    return {
        "$schema": SCHEMA,
        "data": {"values": rows(seed, has_nulls=random.random() < 0.3)},
        "transform": [transform(random) for _ in range(random.choice([0, 0, 1, 2]))],
        "mark": mark,
        "encoding": encoding,
    }


def base(random: Random, value_axis: str) -> Spec:
    sorts = [
        "descending",
        None,
        value_axis,
        f"-{value_axis}",
        ["West", "East"],
        {"field": "units", "op": "mean", "order": "descending"},
        {"field": "profit"},
    ]
    unit = random.choice(["month", "yearmonth", "yearquarter", "day", "year", "week", "yearweek"])
    return random.choice(
        [
            {"field": "region", "type": "nominal"},
            {"field": "region", "type": "nominal", "sort": random.choice(sorts)},
            {"field": "region", "type": "nominal", "sort": random.choice(sorts), "scale": {"reverse": True}},
            {"field": "shop.city", "type": "nominal"},
            {"field": "day", "timeUnit": unit, "type": random.choice(["temporal", "ordinal"])},
            {"field": "at", "timeUnit": random.choice(["hours", "yearmonthdate"]), "type": "ordinal"},
            {"field": "units", "type": "quantitative", "bin": random.choice([True, {"maxbins": 25}, {"step": 7}])},
        ]
    )


def measure(random: Random, mark: str) -> Spec:
    channel: Spec = {"field": random.choice(["sales", "profit"]), "type": "quantitative"}
    if mark in ("line", "area") or random.random() < 0.7:
        channel["aggregate"] = random.choice(["sum", "sum", "mean", "median", "max", "count", "q3"])
    scales: list[Spec] = [{"reverse": True}, {"zero": False}, {"nice": False}, {"type": "sqrt"}, {"type": "symlog"}]
    if random.random() < 0.35:
        channel["scale"] = random.choice(scales)
    return channel


def transform(random: Random) -> Spec:
    by_day = [{"field": "day"}]
    return random.choice(
        [
            {"filter": "datum.units > 10 && datum.region != 'East'"},
            {"filter": {"field": "profit", "range": [-50, 350]}},
            {"filter": {"not": {"field": "day", "timeUnit": "month", "oneOf": [1, "feb"]}}},
            {"calculate": "datum.sales / datum.units", "as": "sales"},
            {"calculate": "datum.profit < 0 ? 'Loss' : upper(datum.region)", "as": "region"},
            {"joinaggregate": [{"op": "mean", "field": "units", "as": "profit"}], "groupby": ["region", "product"]},
            {"window": [{"op": "sum", "field": "units", "as": "profit"}], "sort": by_day, "groupby": ["product"]},
            {"window": [{"op": "mean", "field": "units", "as": "sales"}], "sort": by_day, "frame": [-3, 1]},
            {"window": [{"op": "rank", "as": "profit"}], "sort": [{"field": "units", "order": "descending"}]},
            {"flatten": ["tags"]},
        ]
    )
