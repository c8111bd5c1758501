"""The number beside Approvals. A page shows the last one known, and its script asks for a newer one."""

import threading
import time

from agentx_core.review.queue import read_queue
from agentx_core.wiki.folder import Wiki

_KEPT_SECONDS = 5
_KEPT_TIMES_ITS_COST = 50


class WaitingCount:
    def __init__(self) -> None:
        self.last = 0
        self._cost = 0.0
        self._good_until = 0.0
        self._lock = threading.Lock()

    def count(self, wiki: Wiki) -> int:
        with self._lock:
            if (started := time.monotonic()) >= self._good_until:
                number = len(read_queue(wiki).items)
                self._cost = time.monotonic() - started
                self.learn(number)
            return self.last

    def learn(self, number: int) -> None:
        self.last = number
        self._good_until = time.monotonic() + max(_KEPT_SECONDS, self._cost * _KEPT_TIMES_ITS_COST)

    def forget(self) -> None:
        self._good_until = 0.0
