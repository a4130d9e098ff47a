// Written by `pawl init`. Hands OpenCode's events to `pawl hook agent`.
import { execFile } from "node:child_process";

const EDITS = /^(bash|edit|multiedit|write|patch|apply_patch)$/;

export const Pawl = async ({ client, directory }) => {
  const ask = (moment, session, tool, input) =>
    new Promise((resolve) => {
      const child = execFile("pawl", ["hook", "agent", "opencode", moment], (_, stdout) => resolve(JSON.parse(stdout || "{}")));
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify({ session_id: session, cwd: directory, tool_name: tool, tool_input: input }));
    });

  return {
    "chat.message": ({ sessionID }) => ask("start", sessionID),
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const { hookSpecificOutput: refusal } = EDITS.test(tool) ? await ask("before", sessionID, tool, args) : {};
      if (refusal) throw new Error(refusal.permissionDecisionReason);
    },
    "tool.execute.after": async ({ tool, sessionID }, result) => {
      const { hookSpecificOutput: news } = EDITS.test(tool) ? await ask("after", sessionID) : {};
      if (news) result.output += `\n\n${news.additionalContext}`;
    },
    // There is no hook that holds the agent, so an idle one is prompted again.
    event: async ({ event }) => {
      if (event.type !== "session.idle") return;
      const id = event.properties.sessionID;
      const { reason, systemMessage } = await ask("stop", id);
      if (reason) await client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text: reason }] } });
      if (systemMessage) await client.tui.showToast({ body: { message: systemMessage, variant: "warning" } });
    },
  };
};
