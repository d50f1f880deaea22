-- Refreshes `payments` (one row: a successful payment from a payments file) and builds `changed`
-- (one row: a conversation to derive again, with its customer). A payment affects all of a customer's
-- conversations, so a change to one of them takes in the others.

create or replace temp table active_sources as
select source_id, row_number() over (order by precedence, path, written_at, source_id) as rank
from sources
where is_active;

create or replace temp table changed_sources as
select source_id from sources where is_active <> is_derived or $is_full;

create or replace temp table new_payments as
select conversation_id, customer_key, paid_at
from raw_payments
semi join active_sources using (source_id)
where status in ('paid', 'refunded')
group by all
-- A later export shows the refund of a payment that an earlier one shows as paid.
having $count_refunded or not bool_or(status = 'refunded' and paid_at is not null) and bool_or(status = 'paid');

-- A payment is in flight until some export shows how it ended.
create or replace temp table in_flight as
select conversation_id, customer_key, paid_at
from raw_payments
semi join active_sources using (source_id)
where status in ('pending', 'paid', 'refunded', 'unpaid')
group by all
having bool_or(status = 'pending') and arg_max(status, (source_id, status <> 'pending')) = 'pending';

create or replace temp table touched as
select conversation_id, customer_key from in_flight
union
select conversation_id, customer_key from conversations where exclusion = 'pending'
union
select conversation_id, customer_key from raw_conversations semi join changed_sources using (source_id)
union
select conversation_id, null from rejected_rows semi join changed_sources using (source_id)
union
select conversation_id, customer_key from raw_profiles semi join changed_sources using (source_id)
union
select conversation_id, customer_key
from ((from new_payments except from payments) union all (from payments except from new_payments));

delete from payments;
insert into payments from new_payments;

create or replace temp table changed_ids as
with touched_customers as (
    select customer_key from touched
    union
    select customer_key from conversations semi join touched using (conversation_id)
    union
    select customer_key from raw_profiles semi join touched using (conversation_id)
    union
    select customer_key from payments semi join touched using (conversation_id)
)

select conversation_id from touched where conversation_id is not null
union
select conversation_id from conversations semi join touched_customers using (customer_key);

delete from conversations where conversation_id in (from changed_ids);
delete from kept_messages where conversation_id in (from changed_ids);

create or replace temp table copies as
select raw_conversations.* exclude (profile, attributes, language), rank
from raw_conversations
join active_sources using (source_id)
semi join changed_ids using (conversation_id);

create or replace temp table changed as
with logged as (
    select
        conversation_id,
        arg_max(customer_key, (rank, copy_number)) as customer_key,
        bool_or(is_paid) as is_paid,
        min(paid_at) as paid_at,
        count(*) as copy_count
    from copies
    group by all
),

profiled as (
    select conversation_id, arg_max(customer_key, rank) as customer_key
    from raw_profiles
    join active_sources using (source_id)
    semi join changed_ids using (conversation_id)
    group by all
),

damaged as (
    select distinct conversation_id
    from rejected_rows
    semi join active_sources using (source_id)
    semi join changed_ids using (conversation_id)
)

select
    conversation_id,
    coalesce(logged.customer_key, profiled.customer_key) as customer_key,
    is_paid,
    paid_at,
    coalesce(copy_count, 0) as copy_count,
    damaged.conversation_id is not null as has_bad_rows
from logged
full join damaged using (conversation_id)
left join profiled using (conversation_id);
