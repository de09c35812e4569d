//! Gives secrets to commands and keeps them from coming back.
//!
//! A [`Launch`] is a program or a [`Script`] with the values that it needs. [`run`] and
//! [`run_captured`] start it with those values in its environment and its output behind a [`Relay`].
//! The [`guard`] judges an agent's tool calls before they run.

pub mod guard;
mod run;
mod shell;

pub use run::{
    Captured, Channel, Launch, Relay, RunError, Variables, fits_environment, run, run_captured,
    run_captured_while,
};
pub use shell::{Program, Script, ShellError};
