// Written by `pawl init`. Hands Pi's events to `pawl hook agent`.
import { execFile } from "node:child_process";

const EDITS = /^(bash|edit|write)$/;

export default function (pi) {
  const ask = (moment, context, event = {}) =>
    new Promise((resolve) => {
      const child = execFile("pawl", ["hook", "agent", "pi", moment], (_, stdout) => resolve(JSON.parse(stdout || "{}")));
      const session = context.sessionManager.getSessionId();
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify({ session_id: session, cwd: context.cwd, tool_name: event.toolName, tool_input: event.input }));
    });

  pi.on("session_start", async (_, context) => void (await ask("start", context)));
  pi.on("tool_call", async (event, context) => {
    const { hookSpecificOutput: refusal } = EDITS.test(event.toolName) ? await ask("before", context, event) : {};
    return refusal && { block: true, reason: refusal.permissionDecisionReason };
  });
  pi.on("tool_result", async (event, context) => {
    const { hookSpecificOutput: news } = EDITS.test(event.toolName) ? await ask("after", context) : {};
    return news && { content: [...event.content, { type: "text", text: news.additionalContext }] };
  });
  pi.on("agent_before_settle", async (event, context) => {
    const { reason, systemMessage } = await ask("stop", context);
    if (systemMessage) context.ui.notify(systemMessage, "warning");
    const entry = { type: "custom_message", customType: "check", content: reason, display: true };
    return reason && { entries: [...event.entries, entry], continue: true };
  });
}
