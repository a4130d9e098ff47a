// A reporter for `node --test` that prints each result as a line of JSON.
// Those that Node 20 brings do not name a test's file.
export default async function* (events) {
  const titles = [];
  const printed = {};
  for await (const { type, data } of events) {
    if (type === "test:start") {
      titles.splice(data.nesting, Infinity, data.name);
    } else if (type === "test:stderr") {
      printed[data.file] = (printed[data.file] ?? "") + data.message;
    } else if (type === "test:pass" || type === "test:fail") {
      const { error, type: kind } = data.details;
      if (error ? error.failureType === "subtestsFailed" : kind === "suite") continue;
      // A file that cannot be loaded is a test of its own, which fails with an exit code.
      const isFile = error?.exitCode !== undefined;
      const stderr = Object.entries(printed).find(([file]) => data.file?.endsWith(file))?.[1] ?? "";
      const thrown = stderr.slice(Math.max(0, stderr.search(/^\w*Error\b/m)));
      yield JSON.stringify({
        file: data.file,
        line: isFile ? 0 : data.line,
        name: isFile ? "the file" : [...titles.slice(0, data.nesting), data.name].join(" > "),
        skipped: Boolean(data.skip || data.todo),
        error: error && ((isFile && thrown) || String(error.cause ?? error)),
      }) + "\n";
    }
  }
}
