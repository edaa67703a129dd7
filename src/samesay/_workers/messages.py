"""What a pool and its workers say to each other, over pipes that only they hold."""

import pickle
import struct
from typing import Any, Literal

# To a worker: ("call", pickled function and arguments), ("stop", the call's number, counted from
# 0) and ("share", cores). From it: ("begun", None), then ("returned", value) or ("raised", error),
# and at any time ("log", record).
Kind = Literal["call", "stop", "share", "begun", "returned", "raised", "log"]
Message = tuple[Kind, Any]

LENGTH = struct.Struct("<Q")


def framed(message: Message) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data
