-- One row: a message of one conversation that shows the reading well: if possible a buyer's, with chat after the cut.

with chosen as (
    from conversations
    order by exclusion is null desc, messages_cut > 0 desc, is_buyer desc, abs(messages_read - 12), conversation_id
    limit 1
)

select conversation_id, cut_messages.speaker, strftime(cut_messages.sent_at, '%Y-%m-%d %H:%M:%S') as sent_at, content, is_cut
from cut_messages
semi join chosen using (conversation_id)
join (select source_id, message_number, content from raw_messages) using (source_id, message_number)
order by position;
