//! Both state machines together, in a world of made-up files, compiles and frames.

mod fake;
mod orders;
mod rules;
mod world;
