"""A list of ids as one SQL parameter, since SQLite limits how many a statement may have."""

import json
from collections.abc import Iterable

IN_LIST = "IN (SELECT value FROM json_each(?))"


def id_list(ids: Iterable[int]) -> str:
    return json.dumps(list(map(int, ids)))
