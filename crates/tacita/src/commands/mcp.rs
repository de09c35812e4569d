//! `tacita mcp`

use std::process::ExitCode;
use std::sync::Arc;

use tacita_agent::{Client, mcp};

use super::Outcome;
use crate::context::Context;
use crate::unlock;

/// Whoever calls tools is an agent, even if nobody named it.
const DEFAULT_AGENT: &str = "mcp";

pub(crate) fn run(context: &Context) -> Outcome {
    let (home, mut caller) = (context.home()?, context.caller());
    caller.agent = caller.agent.or(Some(DEFAULT_AGENT.parse()?));
    let connect = move |caller| Client::connect(&home, caller, unlock::unattended);
    mcp::serve(caller, Arc::new(connect)).and(Ok(ExitCode::SUCCESS))
}
