//! All integration tests, in one binary so that it is linked once.

mod assets;
mod back_ends;
mod commands;
mod compiled_layouts;
mod config;
mod contract;
mod drafts;
mod export;
mod faults;
mod imports;
mod inputs;
mod loops;
mod manual;
mod numbers;
mod panel;
mod passes;
mod properties;
mod reload;
mod rust_layouts;
mod soak;
mod support;
mod window;
mod write_back;
