//! Reading and drawing a large chart.

use std::process::Command;

use askgrid::a2a::Json;
use askgrid::chart::{Chart, svg};
use serde_json::{Value, json};

use crate::agent::{self, Agent};
use crate::keys::FRAME;
use crate::live::Live;
use crate::measure::{RUNS, ms, paired_medians, quantile, report, timed};
use crate::support::{Home, Output};

const MARKS: usize = 50_000;
const PRESSES: usize = 300;

/// Prints the seconds that Vega-Lite takes from a spec's text to its SVG, once it has started.
const VL_CONVERT: &str = "
import sys, time, vl_convert
vl_convert.vegalite_to_svg({'mark': 'point', 'data': {'values': [{}]}})
spec = open(sys.argv[1]).read()
start = time.perf_counter()
vl_convert.vegalite_to_svg(spec)
print(time.perf_counter() - start)";

/// Points of four series, with one at each whole x.
pub fn scatter(marks: usize) -> Value {
    let row = |x: usize| {
        let amount: f64 = agent::amount(x).parse().unwrap();
        json!({ "x": x, "amount": amount, "region": (["North", "South", "East", "West"][x % 4]) })
    };
    json!({
        "data": { "values": (0..marks).map(row).collect::<Vec<_>>() },
        "mark": "point",
        "encoding": {
            "x": { "field": "x", "type": "quantitative" },
            "y": { "field": "amount", "type": "quantitative" },
            "color": { "field": "region", "type": "nominal" },
        },
    })
}

pub fn compare(agent: &Agent) {
    let home = Home::new();
    against_vega_lite(&home);
    moving_the_cursor(&home, agent);
}

fn against_vega_lite(home: &Home) {
    let Some(python) = std::env::var_os("ASKGRID_BENCH_PYTHON") else {
        eprintln!(
            "Set ASKGRID_BENCH_PYTHON to a Python that has vl-convert-python to compare with it."
        );
        return;
    };
    let spec = scatter(MARKS).to_string();
    let mut vl_convert = Command::new(python);
    vl_convert
        .args(["-c", VL_CONVERT])
        .arg(home.write("chart.json", &spec));
    let times = paired_medians(RUNS, || {
        let ours = timed(|| svg::draw(&Chart::read(Json::parse(&spec).unwrap(), None)).unwrap());
        let theirs = Output::of(&mut vl_convert).exits(0).stdout;
        (ours, theirs.trim().parse().unwrap())
    });
    report(
        "A chart of 50,000 marks, from its spec to SVG",
        times,
        ms,
        "vl-convert",
        1.0,
    );
}

fn moving_the_cursor(home: &Home, agent: &Agent) {
    let live = Live::open(home.path(), &agent.address, None);
    live.enter(&format!("scatter {MARKS} sse"))
        .shows("✓ completed")
        .press("tab 2")
        .shows("◂▸ 0:");
    let presses = (1..=PRESSES).map(|x| timed(|| live.press("right").shows(&format!("◂▸ {x}:"))));
    let times = (quantile(0.99, presses), FRAME);
    report(
        "Key to frame, p99, in a chart of 50,000 marks",
        times,
        ms,
        "one frame",
        1.0,
    );
}
