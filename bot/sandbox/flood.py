"""Telegram's limits on how fast a bot may write."""

import math
import time
from collections import defaultdict, deque

from bot.sandbox.errors import TooManyRequests
from bot.sandbox.state import Bot, Chat

# Each limit is so many messages in so many seconds. A chat's one a second allows a short burst.
_PER_CHAT = (5, 5.0)
_PER_GROUP = (20, 60.0)
_PER_BOT = (30, 1.0)


class FloodLimits:
    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self._sent: defaultdict[object, deque[float]] = defaultdict(deque)

    def charge(self, bot: Bot, chat: Chat) -> None:
        """Count one sent or edited message, or refuse it."""
        if not self.enabled:
            return
        limits = {(bot, None, _PER_BOT), (bot, chat, _PER_CHAT)}
        if chat.kind != "private":
            limits.add((bot, chat, _PER_GROUP))
        now, wait = time.monotonic(), 0.0
        for limit in limits:
            sent, (count, seconds) = self._sent[limit], limit[2]
            while sent and sent[0] <= now - seconds:
                sent.popleft()
            if len(sent) >= count:
                wait = max(wait, sent[0] + seconds - now)
        if wait:
            raise TooManyRequests(math.ceil(wait))
        for limit in limits:
            self._sent[limit].append(now)
