"""Has a cluster parse the files. Archives are opened here, and stories are stored here, in the same order."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future

from fanstyle.core.stories import Story
from fanstyle.crawler.importers.formats import parsed
from fanstyle.crawler.importers.inputs import Finds, Found, InputFile, Outcome

BATCH_BYTES = 4 * 2**20
BATCH_FINDS = 1000
_BATCHES_UNDER_WAY = 16  # bounds the memory that waiting results take

Batch = list[Outcome | InputFile]


def parsed_remotely(finds: Finds, cluster: Executor) -> Iterator[Outcome]:
    under_way: deque[Future[list[Outcome]]] = deque()
    for batch in _batches(finds):
        under_way.append(cluster.submit(_parse_batch, batch))
        if len(under_way) >= _BATCHES_UNDER_WAY:
            yield from under_way.popleft().result()
    while under_way:
        yield from under_way.popleft().result()


def _batches(finds: Finds) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for find in finds:
        batch.append(find)
        if isinstance(find, InputFile):
            size += find.size or 0
        elif isinstance(find, Found) and isinstance(find.content, Story):
            size += sum(len(chapter.text) for chapter in find.content.chapters)
        if size >= BATCH_BYTES or len(batch) >= BATCH_FINDS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _parse_batch(batch: Batch) -> list[Outcome]:
    return list(parsed(batch))
