// Carries OpenClaw's events to `tacita hook openclaw` and its answers back. It decides nothing.

import { execFile } from "node:child_process";
import process from "node:process";

/** @import { OpenClawPluginApi } from "openclaw/plugin-sdk/core" */
/** @typedef {{ command: string, args: string[], home: string }} Settings */

/** Above the hook's own limit, so that its answer comes first. */
const PATIENCE = { timeoutMs: 120_000 };

/**
 * @template Stop
 * @param {Settings} settings
 * @param {Record<string, unknown>} event
 * @param {(reason: string) => Stop} stop The answer when Tacita gives none.
 * @returns {Promise<Stop | undefined>}
 */
async function ask({ command, args, home }, event, stop) {
  const options = { env: { ...process.env, TACITA_HOME: home }, maxBuffer: Infinity, timeout: 90_000 };
  try {
    const input = JSON.stringify(event, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
    /** @type {string} */
    const output = await new Promise((resolve, reject) => {
      const child = execFile(command, args, options, (error, stdout) => (error ? reject(error) : resolve(stdout)));
      child.stdin?.on("error", reject).end(input);
    });
    const answer = JSON.parse(output);
    return Object.keys(answer).length > 0 ? answer : undefined;
  } catch {
    return stop("Tacita gave no answer, so this is withheld. The owner can run `tacita doctor`.");
  }
}

/** @param {OpenClawPluginApi} api */
function register(api) {
  const settings = /** @type {Settings} */ (api.pluginConfig);
  /** Tool events do not say where their session works. @type {Map<string | undefined, string | undefined>} */
  const folders = new Map();
  /** @type {(name: string, context: { agentId?: string, sessionId?: string }) => Record<string, unknown>} */
  const about = (name, { agentId, sessionId }) => ({
    hook_event_name: name,
    session_id: sessionId,
    cwd: folders.get(agentId),
  });

  api.on(
    "before_prompt_build",
    (_, context) => {
      folders.set(context.agentId, context.workspaceDir);
      return ask(settings, about("before_prompt_build", context), () => undefined);
    },
    PATIENCE,
  );

  api.on(
    "before_agent_run",
    async ({ prompt }, context) => {
      const event = { ...about("before_agent_run", context), prompt };
      const stop = (/** @type {string} */ reason) => /** @type {const} */ ({ outcome: "block", reason, message: reason });
      return (await ask(settings, event, stop)) ?? { outcome: "pass" };
    },
    PATIENCE,
  );

  api.on(
    "before_tool_call",
    ({ toolName, toolKind, params }, context) => {
      // Code mode's tool is named `exec` too, and its text is no shell command.
      const event = { ...about("before_tool_call", context), tool_name: toolKind ?? toolName, tool_input: params };
      return ask(settings, event, (blockReason) => ({ block: true, blockReason }));
    },
    PATIENCE,
  );

  api.registerAgentToolResultMiddleware(
    ({ toolName, args, result }, context) => {
      const event = { ...about("tool_result", context), tool_name: toolName, tool_input: args, tool_response: result };
      return ask(settings, event, (text) => ({
        result: { content: [{ type: /** @type {const} */ ("text"), text }], details: {} },
      }));
    },
    { runtimes: ["openclaw", "codex"] },
  );
}

export default { id: "tacita", name: "Tacita", register };
