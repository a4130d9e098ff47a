// Written by `pawl init`. Hands OpenCode's events to `pawl hook agent`.
import { execFile } from "node:child_process";

const EDITS = /^(bash|edit|multiedit|write|patch|apply_patch)$/;
const SILENT = { systemMessage: "Pawl did not answer, so this work is NOT verified." };

export const Pawl = async ({ client, directory }) => {
  const ask = (moment, session, tool, input) =>
    new Promise((resolve) => {
      const child = execFile("pawl", ["hook", "agent", "opencode", moment], (error, stdout) =>
        resolve(error ? SILENT : JSON.parse(stdout || "{}")),
      );
      const payload = { session_id: session, cwd: directory, tool_name: tool, tool_input: input };
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify(payload));
    });

  // There is no hook that holds the agent, so an idle one is prompted again.
  const settle = async (id) => {
    const { reason, systemMessage: message } = await ask("stop", id);
    const parts = [{ type: "text", text: reason }];
    if (reason) await client.session.prompt({ path: { id }, body: { parts } });
    if (message) await client.tui.showToast({ body: { message, variant: "warning" } });
  };
  const settling = [];

  return {
    "chat.message": ({ sessionID }) => ask("start", sessionID),
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!EDITS.test(tool)) return;
      const { hookSpecificOutput: refusal } = await ask("before", sessionID, tool, args);
      if (refusal) throw new Error(refusal.permissionDecisionReason);
    },
    "tool.execute.after": async ({ tool, sessionID }, result) => {
      if (!EDITS.test(tool)) return;
      const { hookSpecificOutput: news } = await ask("after", sessionID);
      if (news) result.output += `\n\n${news.additionalContext}`;
    },
    event: async ({ event }) => {
      if (event.type === "session.idle") settling.push(settle(event.properties.sessionID));
    },
    // `opencode run` ends as soon as the agent is idle.
    dispose: async () => {
      while (settling.length > 0) await settling.shift();
    },
  };
};
