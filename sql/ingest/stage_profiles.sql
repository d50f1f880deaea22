-- Input: staged_profiles. Lists in bad_rows those that belong to nobody or contradict another.

create or replace temp table bad_rows as
select
    row_id,
    line,
    if(coalesce(conversation_id, customer_id) is null, 'neither a conversation id nor a customer id', 'a spreadsheet has rounded this id')
        as reason,
    null::varchar as value
from staged_profiles
where coalesce(conversation_id, customer_id) is null or is_rounded(conversation_id) or is_rounded(customer_id)

union all
select row_id, line, if(length(json(profile)) > $longest_profile, 'a profile', 'an id') || ' past the length limit', null
from staged_profiles
where length(json(profile)) > $longest_profile or greatest(length(conversation_id), length(customer_id)) > $longest_id

union all
select max(row_id), max(line), 'a second, different profile for the same id', null
from staged_profiles
group by conversation_id, if(conversation_id is null, customer_id, null)
having count(distinct (customer_id, profile::varchar)) > 1;
