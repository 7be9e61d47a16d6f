//! Reading and rewriting naga's IR.

mod build;
mod cut_check;
mod draft;
mod guard;
mod lockstep;
mod own_slots;
mod rebuild;
mod samplers;
mod show;
mod size;
mod stage;
mod tables;
mod trips;
mod twin;
mod usage;
mod visit;
mod zeros;

pub use cut_check::report_cut_loops;
pub use draft::draft;
pub use guard::{GuardOptions, guard, plainly_ends, reported_loop};
pub use lockstep::Lockstep;
pub use own_slots::{CAMERA_BINDING, FIRST_RESERVED, numbers_slot, report_slot};
pub use samplers::{plan_copies, use_copies};
pub use show::show;
pub use size::{may_compile_slowly, refuse_explosive_calls};
pub use stage::{Loops, SOFTWARE_LOOP_LIMIT, Stage, StageCache, StageCode, StageOptions, Twin};
pub use tables::move_tables;
pub use twin::twin;
pub use usage::{Indexed, Usage, usage};
pub use visit::functions_mut;
pub use zeros::spell_out_zero_vectors;
