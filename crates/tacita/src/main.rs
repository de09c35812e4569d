//! Lets an AI agent use secrets that its model never sees.
fn main() {}
