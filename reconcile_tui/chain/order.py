"""The order of the story: after everything a block saw, and otherwise by the clock."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence

from reconcile_tui.model import Block


def in_order(blocks: Iterable[Block]) -> list[Block]:
    listed = list(blocks)
    links = [(block.meta["time"], block.hash, parents(block)) for block in listed]
    return [listed[place] for place in story_order(links)]


def parents(block: Block) -> list[str]:
    return [*block.prev, *block.meta.get("seen", ())]


def story_order(links: Sequence[tuple[str, str, Sequence[str]]]) -> list[int]:
    """The places of `links`, each a time, a name and the names it follows, oldest first."""
    by_clock = sorted(range(len(links)), key=lambda place: links[place][:2])
    ranks = {links[place][1]: rank for rank, place in enumerate(by_clock)}
    if all(ranks.get(name, -1) < ranks[own] for _, own, earlier in links for name in earlier):
        return by_clock
    waiting = [{ranks[name] for name in links[place][2] if name in ranks} for place in by_clock]
    followers = defaultdict(list)
    for rank, earlier_ranks in enumerate(waiting):
        for earlier in earlier_ranks:
            followers[earlier].append(rank)
    ready, order = [rank for rank, left in enumerate(waiting) if not left], []
    while ready:
        order.append(done := heapq.heappop(ready))
        for rank in followers[done]:
            waiting[rank].remove(done)
            if not waiting[rank]:
                heapq.heappush(ready, rank)
    order += [rank for rank, left in enumerate(waiting) if left]  # only forged hashes can form a loop
    return [by_clock[rank] for rank in order]
