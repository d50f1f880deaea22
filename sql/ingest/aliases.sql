-- Input: incoming_conversations. Gives an alias to each whose id holds the name of its file.

insert or ignore into aliases
select distinct conversation_id, alias_of(conversation_id)
from incoming_conversations
where conversation_id is not null and ($is_named_chat or starts_with(conversation_id, $path || ' '));
