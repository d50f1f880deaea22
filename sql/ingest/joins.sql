-- One row: how the active payments and profiles meet the active conversations.

with active as (select source_id from sources where is_active),

profiles as (from raw_profiles semi join active using (source_id)),

logged as (
    select source_id, conversation_id, customer_key, paid_at from raw_conversations semi join active using (source_id)
),

known as (
    select logged.source_id, conversation_id, coalesce(logged.customer_key, profiles.customer_key) as customer_key, paid_at
    from logged
    left join profiles using (conversation_id)
),

paid as (
    select conversation_id, customer_key, paid_at
    from raw_payments semi join active using (source_id)
    where status in ('paid', 'refunded')
),

untimed as (
    select path, known.* from known join sources using (source_id) where not is_timed
)

select
    (select count(*) from known) as conversations,
    (select count(*) from paid) as payments,
    (
        select count(*) from paid
        where conversation_id in (select conversation_id from known)
            or (conversation_id is null and customer_key in (select customer_key from known))
    ) as matched_payments,
    (
        select min(conversation_id) from paid
        where conversation_id not in (select conversation_id from known)
            and lower(ltrim(conversation_id, '0')) in (select lower(ltrim(conversation_id, '0')) from known)
    ) as nearly_matched_id,
    (select count(*) from profiles) as profiles,
    (
        select count(*) from profiles
        where conversation_id in (select conversation_id from known)
            or (conversation_id is null and customer_key in (select customer_key from known))
    ) as matched_profiles,
    (
        select min(path) from untimed
        where paid_at is not null
            or conversation_id in (select conversation_id from paid where paid_at is not null)
            or customer_key in (select customer_key from paid where paid_at is not null)
    ) as uncuttable_path,
    (select min(conversation_id) from known) as example_conversation_id,
    (select min(conversation_id) from paid) as example_paid_conversation_id;
