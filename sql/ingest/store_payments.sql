-- Input: staged_payments. Returns what the source's row records.

insert into raw_payments
select $source_id, line, conversation_id, customer_key_of(customer_id), paid_at, status
from staged_payments
where not is_forgotten(conversation_id, customer_id);

select
    0 as repeats,
    (select count(*) from staged_payments where is_forgotten(conversation_id, customer_id)) as forgotten,
    false as is_timed,
    coalesce(bool_or(is_zoned(time_text)), false) as has_zoned_times,
    coalesce(bool_or(not is_zoned(time_text)), false) as has_bare_times,
    (select min(customer_id) from staged_payments) as example_customer_id
from staged_payments
where paid_at is not null;
