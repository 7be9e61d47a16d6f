//! Inputs that nobody means to give: past the limits, oddly encoded, or hostile.

mod limits;
mod text;
