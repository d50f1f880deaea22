-- One row: the hours from a conversation's last message to a payment that may be its own.

with ends as (select conversation_id, max(sent_at) as ended_at from raw_messages group by all),

chats as (select conversation_id, customer_key, ended_at from conversations join ends using (conversation_id))

select epoch(paid_at - ended_at) / 3600 as hours
from (
    select paid_at, ended_at from payments join chats using (conversation_id)
    union all
    select paid_at, ended_at from payments join chats using (customer_key) where payments.conversation_id is null
)
where abs(hours) < 15;
