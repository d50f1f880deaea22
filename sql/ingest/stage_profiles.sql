-- Input: input_rows, one profile a row. Lists in bad_rows those that belong to nobody or contradict another.

create or replace temp table staged_profiles as
select line, clean(conversation_id) as conversation_id, clean(customer_id) as customer_id, profile::json as profile
from input_rows;

create or replace temp table bad_rows as
select line, 'neither a conversation id nor a customer id' as reason, null::varchar as value
from staged_profiles
where conversation_id is null and customer_id is null

union all
select max(line), 'a second, different profile for the same id', null
from staged_profiles
group by conversation_id, if(conversation_id is null, customer_id, null)
having count(distinct (customer_id, profile::varchar)) > 1;
