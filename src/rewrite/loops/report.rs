//! The report of a loop that has spent its budget: one `u32`, where 0 means no report.
//!
//! The loop's number is in the low bits, and its count of iterations is above them. All
//! invocations write with `atomicMax`, so the report that stays blames the longest run.

use naga::{BinaryOperator as Op, MathFunction};

use crate::rewrite::ir::{Value, Writer, math};

const NUMBER_BITS: u32 = 10;
const LARGEST_NUMBER: u32 = (1 << NUMBER_BITS) - 1;
const LARGEST_COUNT: u32 = u32::MAX >> NUMBER_BITS;

/// The report that the driver has ended a loop. It is the largest with a count of 1, so
/// it beats those of the invocations that start afterwards, which get no budget and so
/// report in their first iteration.
pub const CUT_BY_DRIVER: u32 = (1 << NUMBER_BITS) | LARGEST_NUMBER;

/// The number of the loop that a report blames, or `None` if the driver ended a loop.
pub fn loop_number(report: u32) -> Option<usize> {
    if report == CUT_BY_DRIVER {
        return None;
    }
    Some((report & LARGEST_NUMBER) as usize)
}

/// Writes code that computes the report of a loop after this many `iterations`.
pub fn compute(code: &mut Writer, loop_number: usize, iterations: Value) -> Value {
    let largest_count = code.unsigned(LARGEST_COUNT);
    let shift = code.unsigned(NUMBER_BITS);
    let number = code.unsigned(loop_number.min(LARGEST_NUMBER as usize) as u32);
    let count = code.add(math(MathFunction::Min, iterations, Some(largest_count)));
    let high_bits = code.binary(count, Op::ShiftLeft, shift);
    code.binary(high_bits, Op::InclusiveOr, number)
}
