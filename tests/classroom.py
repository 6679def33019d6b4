"""A lesson in which every student uploads a table of their own and searches it."""

import asyncio
import re
from random import Random

import numpy as np
import pandas as pd

from tests.visitor import visit

MARK = re.compile(rb"student(\d+)x")  # starts each column's name, so a leak names its source


def own_table(student, n_rows=600, n_columns=12, seed=0):
    """A CSV file whose class is the noisy parity of three columns."""
    rng = np.random.default_rng([student, seed])
    bits = rng.integers(2, size=(n_rows, n_columns))
    table = pd.DataFrame(bits, columns=[f"student{student}x{i}" for i in range(n_columns)])
    chosen = rng.choice(n_columns, 3, replace=False)
    table["class"] = (bits[:, chosen].sum(axis=1) + (rng.random(n_rows) < 0.05)) % 2
    return table.to_csv(index=False).encode()


async def attend(url, student, table, thinking_seconds=0.0, speed="Normal"):
    """Search the sample and then `table`. Returns the visitor, with all that reached them."""
    rng, owners, queued = Random(student), set(), []

    def overhear(message):
        owners.update(map(int, MARK.findall(message)))
        queued.append(b"in the queue" in message)

    async def think():
        await asyncio.sleep(thinking_seconds * rng.uniform(0, 2))

    await think()
    async with visit(url, "evolve") as visitor:
        visitor.overhear = overhear
        await visitor.set("Seed", double_value=student)
        await visitor.set("Speed", string_array_value={"data": [speed]})
        for label in ("Run", "Pause", "Step", "Run"):
            await think()
            await visitor.click(label)
        await visitor.wait_for("Finished at")
        await visitor.go_to("data")
        await think()
        await visitor.upload("mine.csv", table)
        await visitor.wait_for(f"student{student}x0")
        await think()
        await visitor.click("Find features")
        await visitor.wait_for("Finished at")
        for label in ("Read the features", "Compare the trees"):
            await think()
            await visitor.click(label)
        await visitor.wait_for("Test accuracy")
        if student % 5 == 4:
            await visitor.click("Cross-validate")
            await visitor.wait_for("Finished: ", "Go ahead")
            if visitor.sees("Go ahead"):  # a busy server makes the folds look long
                await visitor.click("Go ahead")
                await visitor.wait_for("Finished: ")
    visitor.owners_seen, visitor.saw_the_queue = owners, any(queued)
    return visitor


async def hold_lesson(url, tables, **manner):
    students = (attend(url, *numbered, **manner) for numbered in enumerate(tables))
    return await asyncio.gather(*students)
