//! The same module as a target of its own, so that building it with relaxed SIMD builds no other module again.

#[path = "../src/lib.rs"]
pub mod worker;
