//! Times each feature through the interface that users call.
//!
//! Arguments pick groups: window, watch, check, growth, reload, frames, export.
//!
//! `WGSLIVE_PEER` names a wgsl-playground binary and `WGSLIVE_NAGA` a naga one, to be timed in the same run.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/support/mod.rs"]
mod support;

mod commands;
mod export;
mod gpu;
mod growth;
mod inputs;
mod plain;
mod saves;

use std::time::Instant;

const SIZE: [u32; 2] = [320, 240];

fn main() {
    let wanted: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    let groups: [(&str, fn()); 7] = [
        ("window", saves::window),
        ("watch", saves::watch),
        ("check", commands::check),
        ("growth", growth::check),
        ("reload", gpu::reloads),
        ("frames", gpu::frames),
        ("export", export::frames),
    ];
    println!("| Work | wgslive | Against | Its figure | Times as fast |\n|---|---|---|---|---|");
    groups
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
        .for_each(|(_, run)| run());
    // As in the program: threads may still be inside the driver, whose exit handlers would pull it from under them.
    signal_hook::low_level::exit(0);
}

fn row(work: &str, milliseconds: f64, against: Option<(&str, f64)>) {
    let rest = against.map_or("| | |".into(), |(name, theirs)| {
        format!("{name} | {theirs:.2} ms | {:.2} |", theirs / milliseconds)
    });
    println!("| {work} | {milliseconds:.2} ms | {rest}");
}

fn time(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

fn median(count: usize, measure: impl FnMut(usize) -> f64) -> f64 {
    let mut times: Vec<_> = (1..=count).map(measure).collect();
    times.sort_by(f64::total_cmp);
    times[count / 2]
}

fn is_software(gpu: &wgslive::render::Gpu) -> bool {
    gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu
}
