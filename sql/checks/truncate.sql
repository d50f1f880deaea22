-- One row: a conversation that was derived anew, or that a run is about to use.
-- Payments are read from the raw tables, so that a fault in the derived ones cannot hide itself.

with wanted as (
    select conversation_id from unchecked_conversations where $run_id is null
    union
    select conversation_id from run_conversations where run_id = $run_id
),

checked as (from conversations semi join wanted using (conversation_id)),

active as (select source_id from sources where is_active),

paid as (
    select conversation_id, customer_key, paid_at
    from raw_payments
    semi join active using (source_id)
    where status in ('paid', 'refunded') and paid_at is not null
    group by all
    having $count_refunded or not bool_or(status = 'refunded')

    union all
    select conversation_id, customer_key, paid_at from raw_conversations semi join active using (source_id)
    where paid_at is not null
),

first_payments as (
    select conversation_id, min(paid_at) as paid_at
    from (
        select conversation_id, paid_at from checked join paid using (conversation_id)
        union all
        select checked.conversation_id, paid_at
        from checked
        join paid using (customer_key)
        where paid.conversation_id is null and paid_at > started_at
    )
    group by all
),

kept as (
    select
        conversation_id,
        max(sent_at) as last_at,
        count(*) as messages,
        count(distinct turn_number) filter (speaker = 'customer') as customer_turns
    from kept_messages
    semi join wanted using (conversation_id)
    group by all
),

marked as (
    select kept_messages.conversation_id, count(*) as markers
    from (from kept_messages semi join wanted using (conversation_id)) as kept_messages
    join raw_messages using (source_id, message_number)
    where $marker is not null and regexp_matches(content, coalesce($marker, ''))
    group by all
)

select
    conversation_id as id,
    coalesce(exclusion is null and (last_at >= paid_at or last_at >= cut_at), false) as is_kept_after_payment,
    coalesce(markers, 0) as kept_markers,
    exclusion is null and is_buyer is null as lacks_outcome,
    messages_cut > 0 and is_buyer is not true as is_cut_without_payment,
    coalesce(kept.messages, 0) + messages_cut > messages_read as has_extra_messages,
    checked.customer_turns - coalesce(kept.customer_turns, 0) as turns_unaccounted
from checked
left join kept using (conversation_id)
left join first_payments using (conversation_id)
left join marked using (conversation_id);
