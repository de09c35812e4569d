//! Tests of masking stored values, through the public API.

mod bounds;
mod forms;
mod limits;
mod properties;
mod restore;
mod streams;
mod support;
mod values;
