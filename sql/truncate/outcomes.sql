-- Builds `outcomes`. One row: a changed conversation, with its outcome, its cut, and any reason to exclude it.

create or replace temp table outcomes as
with bounds as (
    select
        conversation_id,
        coalesce(min(sent_at) filter (speaker is not null), min(sent_at)) as started_at,
        coalesce(max(sent_at) filter (speaker is not null), max(sent_at)) as ended_at,
        min(position) filter (is_marker) as marker_position,
        min(sent_at) filter (is_marker) as marker_at,
        count(*) as messages_read
    from messages
    group by all
),

spans as (
    select *, ended_at + $window as closes_at from changed left join bounds using (conversation_id)
),

-- Every sign of a payment. One that names a conversation is that conversation's customer's.
signs as (
    select
        conversation_id as named_id,
        coalesce(spans.customer_key, payments.customer_key) as customer_key,
        payments.paid_at,
        false as is_marker
    from payments
    left join spans using (conversation_id)
    where spans.conversation_id is not null
        or (
            payments.customer_key in (select customer_key from spans)
            and not exists (from conversations where conversations.conversation_id = payments.conversation_id)
        )

    union all
    select conversation_id, customer_key, paid_at, false from spans where is_paid

    union all
    select conversation_id, customer_key, marker_at, true from spans where marker_position is not null
),

unnamed as (select distinct customer_key, paid_at from signs where named_id is null),

claims as (
    select named_id as conversation_id, paid_at, is_marker from signs where named_id is not null

    union all
    select arg_max(conversation_id, (started_at, conversation_id)), unnamed.paid_at, false
    from unnamed
    join spans using (customer_key)
    where started_at < unnamed.paid_at
    group by customer_key, unnamed.paid_at

    union all
    -- With no time, a payment can only be placed if the customer had one conversation.
    select min(conversation_id), null, false
    from unnamed
    join spans using (customer_key)
    where unnamed.paid_at is null
    group by customer_key
    having count(*) = 1
),

judged as (
    select
        conversation_id,
        claims.paid_at,
        is_marker,
        coalesce(not is_marker and claims.paid_at <= started_at, false) as is_early,
        coalesce(not is_marker and claims.paid_at > closes_at, false) as is_late
    from claims
    join spans using (conversation_id)
),

settled as (
    select
        conversation_id,
        bool_or(not is_early and not is_late) as is_buyer,
        min(paid_at) filter (not is_early and not is_late and not is_marker) as cut_at,
        bool_or(is_early) as has_early_payment,
        bool_or(is_late) as has_late_payment
    from judged
    group by all
),

neighbours as (
    select
        conversation_id,
        bool_or(signs.paid_at <= started_at and started_at <= signs.paid_at + $service)
            filter (not (is_marker and named_id = conversation_id)) as is_after_payment,
        min(signs.paid_at) filter (started_at < signs.paid_at and signs.paid_at <= closes_at) as next_paid_at,
        bool_or(named_id is null and signs.paid_at is null) as has_unplaced_payment
    from spans
    join signs using (customer_key)
    group by all
),

awaited as (
    select conversation_id from in_flight where conversation_id is not null
    union
    select spans.conversation_id
    from spans
    join in_flight using (customer_key)
    where in_flight.conversation_id is null and coalesce(in_flight.paid_at between started_at and closes_at, true)
)

select
    conversation_id,
    customer_key,
    started_at,
    awaited.conversation_id is not null and settled.is_buyer is not true as is_awaited,
    if(settled.is_buyer or ($has_outcome_source or is_paid is not null) and not is_awaited, coalesce(settled.is_buyer, false), null)
        as has_bought,
    cut_at,
    marker_position,
    coalesce(messages_read, 0) as messages_read,
    coalesce(has_early_payment, false) as has_early_payment,
    coalesce(has_late_payment and not has_bought, false) as has_late_payment,
    case
        when has_bad_rows then 'bad_rows'
        when list_contains($test_customer_keys::varchar[], customer_key) then 'test_customer'
        when has_bought is null and not is_awaited then 'no_outcome'
        when is_after_payment or has_early_payment then 'service_chat'
        -- The customer's next payment is another conversation's.
        when next_paid_at < coalesce(least(cut_at, marker_at), 'infinity') then 'before_purchase'
        when is_awaited then 'pending'
        when has_unplaced_payment and not has_bought then 'unplaced_payment'
    end as exclusion
from spans
left join settled using (conversation_id)
left join neighbours using (conversation_id)
left join awaited using (conversation_id);
