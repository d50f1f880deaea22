-- One row: a conversation. Its status depends on the clock, and is left to the view so that old days stay as written.

select
    coalesce(started_at::date::varchar, 'undated') as part,
    coalesce(alias, conversation_id) as conversation_id,
    customer_key,
    started_at,
    last_kept_at,
    is_buyer,
    cut_at,
    exclusion,
    messages_read,
    messages_cut,
    customer_turns
from conversations
left join aliases using (conversation_id)
where part in (select unnest($parts::varchar[]));
