// The official MCP client for TypeScript: one line of JSON out for each line in.
// Its arguments are the protocol's version and the server's command.
const { writeFileSync } = require("node:fs");
const { createInterface } = require("node:readline");
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const [version, command, ...args] = process.argv.slice(2);
const isLegacy = version < "2026";
const client = new Client(
  { name: "test", version: "1" },
  {
    capabilities: { elicitation: { form: {} } },
    versionNegotiation: { mode: isLegacy ? "legacy" : { pin: version } },
  },
);

// Subscribes, writes a file, and returns the first URI that is said to have changed.
async function hear(uri, path, text) {
  const update = new Promise((resolve, reject) => {
    client.setNotificationHandler("notifications/resources/updated", (it) => resolve(it.params));
    setTimeout(reject, 60_000).unref();
  });
  await (isLegacy
    ? client.subscribeResource({ uri })
    : client.listen({ resourceSubscriptions: [uri] }));
  writeFileSync(path, text);
  return update;
}

function take(step, seen) {
  client.setRequestHandler("elicitation/create", ({ params }) => {
    seen.asked.push(params.message);
    return step.answer;
  });
  if (step.hear) return hear(...step.hear);
  if (step.read) return client.readResource({ uri: step.read });
  if (!step.name) return client.listTools();
  const onprogress = ({ message }) => seen.progress.push(message);
  return client.callTool({ name: step.name, arguments: step.arguments }, { onprogress });
}

async function main() {
  await client.connect(new StdioClientTransport({ command, args }));
  for await (const line of createInterface({ input: process.stdin })) {
    const seen = { asked: [], progress: [], version: client.getNegotiatedProtocolVersion() };
    console.log(JSON.stringify({ ...(await take(JSON.parse(line), seen)), ...seen }));
  }
  await client.close();
}

main();
