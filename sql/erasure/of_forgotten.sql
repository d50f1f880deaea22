-- Builds `doomed` (one row: a conversation to erase) for the forgotten customers, and removes their other rows.

create or replace temp table doomed as
with owned as (
    select conversation_id, customer_key from raw_conversations
    union all select conversation_id, customer_key from raw_profiles
    union all select conversation_id, customer_key from rejected_rows
    union all select conversation_id, customer_key from conversations
    union all select conversation_id, customer_key from run_conversations
    union all select conversation_id, customer_key from people_labels
    union all select conversation_id, customer_key from fitted_conversations
    union all select conversation_id, customer_key from taught_turns
)

select conversation_id from owned where customer_key in (from forgotten) and conversation_id is not null
union
-- A conversation that names no customer is theirs if their payment names it.
select conversation_id from raw_payments
anti join (from owned where customer_key is not null) as owned using (conversation_id)
where customer_key in (from forgotten) and conversation_id is not null;

insert or ignore into forgotten select conversation_key_of(conversation_id) from doomed;

delete from raw_profiles where customer_key in (from forgotten);
delete from rejected_rows where customer_key in (from forgotten);
delete from raw_payments where customer_key in (from forgotten) or conversation_id in (from doomed);
delete from payments where customer_key in (from forgotten) or conversation_id in (from doomed);
