"""What a pool and its workers say to each other, over pipes that only they hold."""

import pickle
import struct
from typing import Any, Literal

# To a worker: ("call", pickled function and arguments), ("stop", the call's number, counted from
# 0) and ("share", cores). From it: ("begun", None), then ("returned", value) or ("raised", error),
# and at any time ("log", record). During a call it may ("ask", question), and gets ("answer", it).
Kind = Literal["call", "stop", "share", "answer", "begun", "returned", "raised", "log", "ask"]
Message = tuple[Kind, Any]

# Whether the data is a call, which is not pickled a second time, and its length.
HEAD = struct.Struct("<?Q")
_SMALL = 1 << 16


def framed(message: Message) -> list[bytes]:
    """The pieces to write. Copying a large body would hold up the event loop."""
    is_call = message[0] == "call"
    data = message[1] if is_call else pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    head = HEAD.pack(is_call, len(data))
    return [head + data] if len(data) < _SMALL else [head, data]


def unframed(is_call: bool, data: bytes) -> Message:
    message: Message = ("call", data) if is_call else pickle.loads(data)
    return message
