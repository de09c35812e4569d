//! The agent tools over MCP, on standard input and output.
//!
//! This process holds no key. The daemon answers each call, and scrubs and receipts each result. Only a command runs
//! here, so that it has the host's environment and ends with the host.

mod answers;

use std::sync::{Arc, RwLock};
use std::thread;

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, RoleServer, RunningService, ServerInitializeError};
use rmcp::{ErrorData, ServerHandler, ServiceExt};
use serde_json::{Map, Value, json};
use tacita_platform::process::Stops;

pub use self::answers::{CallTool, FinishTool, ListTools, Step, Told};
use crate::protocol::{Caller, Surroundings};
use crate::tools::{self, ADVICE, Effect, TOOLS};
use crate::{Client, Failure, Kind, scrubber_without_home};

/// Opens a connection for one call, so that calls run side by side and outlive a restart of the daemon.
pub type Connect = dyn Fn(Caller) -> Result<Client, Failure> + Send + Sync;

/// Serves one client until it closes standard input, or signals.
pub fn serve(caller: Caller, connect: Arc<Connect>) -> Result<(), Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.map_err(|error| Failure::io("start the server", &error))?;
    let commands = Arc::new(RwLock::new(()));
    let server = Server { caller, connect, commands: Arc::clone(&commands) };
    let outcome = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => {
                cancel_at_signal(&running);
                running.waiting().await.map(drop).map_err(drop)
            }
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            // The library's error quotes the message, which may hold anything.
            Err(_) => Err(()),
        }
    });
    // Every call is cancelled by now. Leaving before its command was killed would orphan that one's children.
    drop(commands.write());
    runtime.shutdown_background();
    outcome.map_err(|()| {
        Failure::usage(
            "the client does not speak MCP",
            "Have an MCP host start `tacita mcp`; `tacita connect` sets one up.",
        )
    })
}

/// Where signals cannot be caught, they end the process at once.
fn cancel_at_signal(running: &RunningService<RoleServer, Server>) {
    let Ok(mut stops) = Stops::catch() else { return };
    let calls = running.cancellation_token();
    thread::spawn(move || {
        stops.wait();
        calls.cancel();
    });
}

#[derive(Clone)]
struct Server {
    caller: Caller,
    connect: Arc<Connect>,
    /// Read for as long as a command runs.
    commands: Arc<RwLock<()>>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tacita", env!("CARGO_PKG_VERSION")))
            .with_instructions(ADVICE)
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ErrorData::invalid_params("the list has one page, and no cursor", None));
        }
        // With the home out of reach every tool is listed, and each call says what to mend.
        let enabled = self
            .apart(|server| (server.connect)(server.caller.clone())?.call(&ListTools))
            .await?
            .ok();
        let listed = TOOLS.iter().filter(|tool| {
            let is_named = |names: &Vec<String>| names.iter().any(|name| name == tool.name);
            enabled.as_ref().map_or(tool.group != tools::CHAIN, is_named)
        });
        Ok(ListToolsResult::with_all_items(listed.map(describe).collect())
            .with_ttl_ms(60_000)
            .with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params("there is no such tool", None));
        };
        let arguments = request.arguments.unwrap_or_default();
        let is_wanted = move || !context.ct.is_cancelled();
        let told = self.apart(move |server| server.call(tool.name, arguments, &is_wanted)).await?;
        let Told { text, failed } = told.unwrap_or_else(unreached);
        let content = vec![ContentBlock::text(text)];
        Ok(if failed { CallToolResult::error(content) } else { CallToolResult::success(content) }
            .into())
    }
}

impl Server {
    /// Waits for the daemon, or a command, without holding up other calls.
    async fn apart<T: Send + 'static>(
        &self,
        work: impl FnOnce(Self) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let server = self.clone();
        tokio::task::spawn_blocking(move || work(server))
            .await
            .map_err(|_| ErrorData::internal_error("the call failed", None))
    }

    fn call(
        &self,
        name: &str,
        arguments: Map<String, Value>,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Told, Failure> {
        let mut caller = self.caller.clone();
        if let Some(folder) =
            arguments.get("workdir").and_then(Value::as_str).filter(|_| name == tools::RUN)
        {
            caller.folder.push(folder);
        }
        let client = match (self.connect)(caller) {
            Err(failure) if failure.kind == Kind::NoHome && name == tools::guide::TOOL.name => {
                let text = tools::guide::without_home(&arguments)?.to_string();
                return Ok(Told { text, failed: false });
            }
            connected => connected?,
        };
        let name = name.to_owned();
        match client.call(&CallTool {
            name: name.clone(),
            arguments,
            surroundings: Surroundings::here(),
        })? {
            Step::Done(told) => Ok(told),
            Step::Start(job) => {
                let _running = self.commands.read();
                client.call(&FinishTool { name, outcome: job.run(&client, is_wanted) })
            }
        }
    }
}

fn describe(tool: &tools::Tool) -> Tool {
    let runs_anything = tool.effect == Effect::Anything;
    let annotations = ToolAnnotations::new()
        .read_only(tool.effect == Effect::Reads)
        .destructive(runs_anything || tool.effect == Effect::Changes)
        .idempotent(!runs_anything)
        .open_world(runs_anything || tool.effect == Effect::Sends);
    Tool::new(tool.name, tool.description, tool.parameters()).with_annotations(annotations)
}

/// What a model is told when the daemon cannot speak for itself.
fn unreached(failure: Failure) -> Told {
    let text =
        scrubber_without_home().scrub(json!({ "error": failure }).to_string().as_bytes()).text;
    Told { text: String::from_utf8_lossy(text.as_bytes()).into_owned(), failed: true }
}
