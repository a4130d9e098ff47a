"""The official MCP client for Python: one line of JSON out for each line in.

Its arguments are the protocol's version and the server's command.
"""

import asyncio
import json
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters, types

version, command, *args = sys.argv[1:]
is_legacy = version < "2026"
step, asked, progress, updates = {}, [], [], asyncio.Queue()


async def on_form(_context, form):
    asked.append(form.message)
    return types.ElicitResult(**step["answer"])


async def on_progress(_done, _total, message):
    progress.append(message)


async def on_message(message):
    if isinstance(message, types.ResourceUpdatedNotification):
        updates.put_nowait(message.params.uri)


async def hear(client, uri, path, text):
    """Subscribes, writes a file, and returns the first URI that is said to have changed."""
    if is_legacy:
        await client.subscribe_resource(uri)
        Path(path).write_text(text)
        return await updates.get()
    async with client.listen(resource_subscriptions=[uri]) as events:
        Path(path).write_text(text)
        async for event in events:
            return event.uri


async def take(client):
    if "hear" in step:
        return {"uri": await hear(client, *step["hear"])}
    if "read" in step:
        result = await client.read_resource(step["read"])
    elif "name" in step:
        result = await client.call_tool(
            step["name"], step["arguments"], progress_callback=on_progress
        )
    else:
        result = await client.list_tools()
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)


async def main():
    async with Client(
        StdioServerParameters(command=command, args=args),
        mode="legacy" if is_legacy else version,
        elicitation_callback=on_form,
        message_handler=on_message,
    ) as client:
        while line := await asyncio.to_thread(sys.stdin.readline):
            for earlier in (step, asked, progress):
                earlier.clear()
            step.update(json.loads(line))
            result = await asyncio.wait_for(take(client), 60)
            seen = {"asked": asked, "progress": progress}
            print(json.dumps({**result, **seen, "version": client.protocol_version}))
            sys.stdout.flush()


asyncio.run(main())
