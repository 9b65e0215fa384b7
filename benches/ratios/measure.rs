//! Taking times, and printing each pair of figures as a row of a Markdown table.

use std::time::Instant;

/// How many times a measurement is repeated for its median.
pub const RUNS: usize = 5;

/// Prints our figure beside the one that it is held against, and whether their ratio is too high.
pub fn report(
    work: &str,
    (ours, theirs): (f64, f64),
    unit: fn(f64) -> String,
    against: &str,
    max_ratio: f64,
) {
    let ratio = ours / theirs;
    let verdict = if ratio <= max_ratio {
        ""
    } else {
        ", **missed**"
    };
    let ours = unit(ours);
    let theirs = unit(theirs);
    println!("| {work} | {ours} | {theirs} {against} | {ratio:.2} | ≤ {max_ratio}{verdict} |");
}

pub fn ms(seconds: f64) -> String {
    let decimals = if seconds < 0.02 { 1 } else { 0 };
    format!("{:.decimals$} ms", seconds * 1000.0)
}

pub fn mb(bytes: f64) -> String {
    format!("{:.1} MB", bytes / f64::from(1 << 20))
}

pub fn quantile(share: f64, samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples = Vec::from_iter(samples);
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() - 1) as f64 * share).round() as usize]
}

pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    quantile(0.5, samples)
}

/// The medians of two figures that are measured in turns, so that both meet the same machine.
pub fn paired_medians(runs: usize, mut measure: impl FnMut() -> (f64, f64)) -> (f64, f64) {
    let (ours, theirs): (Vec<_>, Vec<_>) = (0..runs).map(|_| measure()).unzip();
    (median(ours), median(theirs))
}

/// How many seconds `work` takes. What it returns is dropped after the clock has stopped.
pub fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _outcome = work();
    start.elapsed().as_secs_f64()
}
