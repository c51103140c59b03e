"""What makes a conversation valid, written apart from the code that mends one."""

import json


def read_records(path):
    with open(path, "rb") as file:
        return [json.loads(line) for line in file]


def blocks(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def said(records):
    messages = (record["message"] for record in records if "message" in record)
    return [block["text"] for each in messages for block in blocks(each) if block["type"] == "text"]


def assert_valid(records):
    chain = [record for record in records if record["type"] != "custom-title"]
    uuids = [record["uuid"] for record in chain]
    assert len(set(uuids)) == len(uuids)
    parents = [record["parentUuid"] or record.get("logicalParentUuid") for record in chain]
    assert parents == [None, *uuids][: len(chain)]

    waiting, used, reply, has_prompt = set(), set(), None, False
    for place, record in enumerate(chain):
        if record["type"] == "system":
            assert record["subtype"] in ("compact_boundary", "local_command", "informational")
            assert not waiting
            preserved = record.get("compactMetadata", {}).get("preservedMessages", {})
            assert set(preserved.get("uuids", ())) <= set(uuids[:place])
            continue
        message = record["message"]
        assert record["type"] == message["role"] in ("user", "assistant") and message["content"]
        has_prompt |= record["type"] == "user"
        assert has_prompt
        if record["type"] == "assistant":
            assert message["id"] == reply or not waiting
            reply = message["id"]
        elif waiting:
            assert blocks(message)[0]["type"] == "tool_result"
        for block in blocks(message):
            if block["type"] == "tool_use":
                assert block["id"] not in used and isinstance(block["input"], dict)
                used.add(block["id"])
                waiting.add(block["id"])
            elif block["type"] == "tool_result":
                assert block["content"]
                waiting.remove(block["tool_use_id"])
            elif block["type"] == "text":
                assert block["text"].strip()
    assert not waiting
