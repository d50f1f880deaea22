-- Builds `doomed` (one row: a conversation to erase) for the forgotten customers and the conversations in
-- $named, and removes their other rows.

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
),

named as (
    select unnest($named::varchar[]) as conversation_id
    union select conversation_id from aliases where list_contains($named::varchar[], alias)
)

select conversation_id from owned where customer_key in (from forgotten) and conversation_id is not null
union
select conversation_id from (select conversation_id from owned union all select conversation_id from call_conversations)
semi join named using (conversation_id)
union
-- A load keeps the ids in a forgotten conversation's profile.
select conversation_id from raw_profiles where profile is null and conversation_key_of(conversation_id) in (from forgotten)
union
-- A conversation that names no customer is theirs if their payment names it.
select conversation_id from raw_payments
anti join (from owned where customer_key is not null) as owned using (conversation_id)
where customer_key in (from forgotten) and conversation_id is not null;

-- A named conversation may be stored only as a payment, or not yet.
create or replace temp table unwanted as from doomed union select unnest($named::varchar[]);
insert or ignore into forgotten select conversation_key_of(conversation_id) from unwanted;

delete from raw_profiles where customer_key in (from forgotten);
delete from rejected_rows where customer_key in (from forgotten);
delete from raw_payments where customer_key in (from forgotten) or conversation_id in (from unwanted);
delete from payments where customer_key in (from forgotten) or conversation_id in (from unwanted);
