// Written by `pawl init`. Hands Pi's events to `pawl hook agent`.
import { execFile } from "node:child_process";

const EDITS = /^(bash|powershell|edit|write)$/;
const SILENT = { systemMessage: "Pawl did not answer, so this work is NOT verified." };

const ask = (moment, { sessionManager, cwd }, { toolName, input } = {}) =>
  new Promise((resolve) => {
    const child = execFile("pawl", ["hook", "agent", "pi", moment], (error, stdout) =>
      resolve(error ? SILENT : JSON.parse(stdout || "{}")),
    );
    const session = sessionManager.getSessionId();
    const payload = { session_id: session, cwd, tool_name: toolName, tool_input: input };
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  });

export default function (pi) {
  pi.on("session_start", (_, context) => ask("start", context));
  pi.on("tool_call", async (event, context) => {
    if (!EDITS.test(event.toolName)) return;
    const { hookSpecificOutput: refusal } = await ask("before", context, event);
    return refusal && { block: true, reason: refusal.permissionDecisionReason };
  });
  pi.on("tool_result", async (event, context) => {
    if (!EDITS.test(event.toolName)) return;
    const { hookSpecificOutput: news } = await ask("after", context);
    return news && { content: [...event.content, { type: "text", text: news.additionalContext }] };
  });
  pi.on("agent_before_settle", async (event, context) => {
    const { reason, systemMessage } = await ask("stop", context);
    if (systemMessage) context.ui.notify(systemMessage, "warning");
    const entry = { type: "custom_message", customType: "check", content: reason, display: true };
    return reason && { entries: [...event.entries, entry], continue: true };
  });
}
