//! All integration tests, in one binary so that it is linked once.

mod architecture;
mod assets;
mod back_ends;
mod commands;
mod compiled_layouts;
mod config;
mod contract;
mod drafts;
mod export;
mod faults;
mod growth;
mod guesses;
mod imports;
mod inputs;
mod keys;
mod lasting;
mod loops;
mod manual;
mod numbers;
mod panel;
mod passes;
mod properties;
mod reload;
mod rust_layouts;
mod soak;
#[cfg_attr(
    not(feature = "gpu"),
    allow(
        dead_code,
        unused_imports,
        reason = "much of it serves the tests that draw"
    )
)]
mod support;
mod window;
mod write_back;
