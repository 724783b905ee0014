"""Telling a client that a tool is still at work, since clients give up on one that stays silent."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from itertools import count
from typing import Any

from mcp.server.mcpserver import Context

from docjury.plumbing.events import Listener

SECONDS_APART = 2.0


@asynccontextmanager
async def reporting(context: Context[Any, Any]) -> AsyncIterator[Listener]:
    """Sends the latest step by the clock, for one model call or one page's OCR may outlast a client's patience."""
    step = "Opening the document"

    def listen(event: Mapping[str, Any]) -> None:
        nonlocal step
        if "progress" in event:
            step = f"{event['progress']}: {event['done']} of {event['total']}"
        elif "node" in event:
            step = f"Running {event['node']}"

    async def report() -> None:
        for number in count(1):  # The protocol wants a number that rises. No total is known.
            await context.report_progress(number, message=step)
            await asyncio.sleep(SECONDS_APART)

    reports = asyncio.create_task(report())
    try:
        yield listen
    finally:
        reports.cancel()
