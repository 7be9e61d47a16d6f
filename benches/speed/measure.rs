//! Takes times, and prints them as the rows of a table. All times are in milliseconds.

use std::time::Instant;

use wgslive::internals::Gpu;

use crate::support::{Live, Project};

pub fn print_header() {
    println!("| Work | wgslive | Against | Its figure | Times as fast |");
    println!("|---|---|---|---|---|");
}

/// A time that one of wgslive's is set against.
#[derive(Clone, Copy)]
pub struct Baseline {
    pub name: &'static str,
    pub milliseconds: f64,
}

impl Baseline {
    pub fn new(name: &'static str, milliseconds: f64) -> Self {
        Self { name, milliseconds }
    }
}

pub fn print_row(work: &str, milliseconds: f64, baseline: Option<Baseline>) {
    let comparison = match baseline {
        Some(baseline) => format!(
            "{} | {:.2} ms | {:.2} |",
            baseline.name,
            baseline.milliseconds,
            baseline.milliseconds / milliseconds
        ),
        None => "| | |".into(),
    };
    println!("| {work} | {milliseconds:.2} ms | {comparison}");
}

/// How long `work` takes. Its result is dropped within that time.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

/// The median of this many measurements. `measure` is given the turn, counted from 1.
pub fn median(count: usize, measure: impl FnMut(usize) -> f64) -> f64 {
    median_of((1..=count).map(measure).collect())
}

pub fn median_of(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The median time of a wgslive command, which must succeed.
pub fn time_command(project: &Project, arguments: &str, runs: usize) -> f64 {
    median(runs, |_| time(|| project.run(arguments).expect(0, "")))
}

/// The most memory that the program has had, in MiB. None once it has ended.
pub fn peak_mib(live: &Live) -> Option<u64> {
    Some(live.status("VmHWM")? / 1024)
}

/// A software adapter gets lighter work, so that the benchmark ends in reasonable time.
pub fn is_software(gpu: &Gpu) -> bool {
    gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu
}
