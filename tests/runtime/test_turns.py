"""Who gets a slot at the server."""

import asyncio

import pytest

from docjury.runtime.turns import Slots, Turn


async def test_a_free_slot_goes_to_the_oldest_question():
    slots, served = Slots(1), []
    turns = [Turn(slots) for _ in range(4)]

    async def call(number):
        async with turns[number].taken():
            served.append(number)
            await asyncio.sleep(0)

    await asyncio.gather(*map(call, [2, 3, 1, 0]))
    assert served == [2, 0, 1, 3] and not slots.is_full


@pytest.mark.parametrize("is_given_the_slot", [False, True])
async def test_a_cancelled_wait_loses_no_slot(is_given_the_slot):
    slots = Slots(1)
    await slots.acquire(0)
    cancelled, behind = (asyncio.create_task(slots.acquire(rank)) for rank in (1, 2))
    await asyncio.sleep(0)
    cancelled.cancel()
    if not is_given_the_slot:
        await asyncio.wait([cancelled])
    slots.release()
    await asyncio.wait_for(behind, 30)
    assert cancelled.cancelled() and slots.is_full
    slots.release()
    assert not slots.is_full
