-- One row: the hours from a conversation's last message to a payment that may be its own, of the latest payments.

with active as (select source_id from sources where is_active),

paid as (
    select distinct conversation_id, customer_key, paid_at
    from raw_payments
    semi join active using (source_id)
    where status in ('paid', 'refunded') and paid_at is not null
    order by paid_at desc, conversation_id, customer_key
    limit 500
),

owners as (
    select source_id, conversation_id, customer_key from raw_conversations
    union all
    select source_id, conversation_id, customer_key from raw_profiles
),

pairs as materialized (
    select conversation_id, paid_at from paid where conversation_id is not null
    union
    select owners.conversation_id, paid_at
    from owners
    semi join active using (source_id)
    join paid using (customer_key)
    where paid.conversation_id is null
),

ends as (
    select conversation_id, max(sent_at) as ended_at
    from raw_messages
    semi join pairs using (conversation_id)
    semi join active using (source_id)
    group by all
)

select epoch(paid_at - ended_at) / 3600 as hours from pairs join ends using (conversation_id) where abs(hours) < 15;
