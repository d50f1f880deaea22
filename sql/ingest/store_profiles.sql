-- Input: staged_profiles. Returns what the source's row records.

-- A forgotten customer's row keeps only its ids, by which erasure then finds their conversation.
insert into raw_profiles
select $source_id, line, conversation_id, customer_key_of(customer_id), if(is_forgotten(conversation_id, customer_id), null, profile)
from staged_profiles;

select
    0 as repeats,
    0 as forgotten,
    false as is_timed,
    false as has_zoned_times,
    false as has_bare_times,
    min(customer_id) as example_customer_id
from staged_profiles;
