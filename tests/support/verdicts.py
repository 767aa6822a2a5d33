"""An audit in few words, for tables of faults and their healthy twins."""

import json

from .modules import LocalTransport, audit


def verdict(root, *, trips=1, facts=None, **arguments):
    """Each finding as `severity id`, with all the messages. No secret may reach even the controller."""
    transport, replies = LocalTransport(facts), []
    result = audit(root, transport=lambda *call: replies.append(transport(*call)) or replies[-1], **arguments)
    assert len(replies) <= trips, "a path was not prefetched"
    assert "CANARY" not in json.dumps([replies, result])
    found = sorted({f"{each['severity']} {each['id']}" for each in result["findings"]})
    assert found or not result["unknown"], result["unknown"]
    return found, " ".join(f"{each['path']}:{each['line']} {each['message']}" for each in result["findings"])


def expect(root, finding, words="", **options):
    """`finding` is None for a quiet node."""
    found, messages = verdict(root, **options)
    assert found == ([finding] if finding else []), messages
    assert words in messages, messages
