-- One row: a taught turn. A later load may have said whose its conversation is.

select
    turn_id,
    conversation_id,
    coalesce(conversations.customer_key, taught_turns.customer_key) as customer_key,
    is_simulated,
    prefix,
    text,
    stage,
    is_by_people
from taught_turns
left join conversations using (conversation_id);
