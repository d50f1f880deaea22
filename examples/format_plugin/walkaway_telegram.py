"""An input format for walkaway: a one-to-one chat, as Telegram Desktop exports it to result.json."""

from walkaway import InputError, InputFormat


def recognise(file):
    return any(chat.get("type") == "personal_chat" for chat in file.first_records)


def read(file):
    for line, chat in file.records():
        if "id" not in chat:
            raise InputError(
                f"{file}, line {line}: the chat has no id. Export it again with a newer Telegram."
            )
        # A one-to-one chat has the id of the other person, who is the customer.
        customer = f"user{chat['id']}"
        messages = [message for message in chat["messages"] if message["type"] == "message"]
        for message in messages:
            yield {
                # Conversation ids are stored as given, so this one does not name the customer.
                "conversation_id": f"{messages[0]['date_unixtime']}-{messages[0]['id']}",
                "customer_id": chat["id"],
                "timestamp": message["date_unixtime"],
                "role": "customer" if message["from_id"] == customer else "agent",
                "content": "".join(piece["text"] for piece in message["text_entities"]),
            }


FORMAT = InputFormat("Telegram", recognise, read)
