//! Inputs that nobody means to give: past the limits, oddly encoded, or hostile.

mod limits;
mod text;

use wgslive::diagnostic::contain;

#[test]
fn a_panic_in_a_library_becomes_a_diagnostic() {
    let result = contain::<()>("naga", "s.wgsl".as_ref(), || panic!("index out of bounds"));
    assert_eq!(
        result.unwrap_err().short(),
        "s.wgsl:1:1: error[internal]: naga failed on `s.wgsl`"
    );
}
