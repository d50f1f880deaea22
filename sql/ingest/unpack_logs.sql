-- Input: input_rows, one message a row under the standard column names. Output: the two incoming_ tables.

create or replace temp table parsed as
select * replace (id_of(conversation_id) as conversation_id, id_of(customer_id) as customer_id) from input_rows;

-- Conversation-level values may stand on every row or on one, but must agree.
create or replace temp table incoming_conversations as
select
    min(row_id) as row_id,
    min(line) as line,
    0 as copy_number,
    conversation_id,
    -- Some exports put the agent's own id on the agent's rows.
    coalesce(
        min(customer_id) filter (list_contains($customer_roles, lower(clean(role)))),
        min(customer_id)
    ) as customer_id,
    min(profile)::json as profile,
    min(attributes)::json as attributes,
    min(clean(language)) as language,
    min(clean(paid)) as paid,
    min(given(paid_at)) as paid_at,
    case
        when bool_or(truth_of(paid)) and not bool_and(truth_of(paid)) then 'rows of one conversation disagree on "paid"'
        when min(given(paid_at)) <> max(given(paid_at)) then 'rows of one conversation disagree on "paid_at"'
        when min(lower(customer_id)) filter (list_contains($customer_roles, lower(clean(role))))
            <> max(lower(customer_id)) filter (list_contains($customer_roles, lower(clean(role))))
            then 'rows of one conversation name different customers'
    end as problem
from parsed
where conversation_id is not null
group by conversation_id;

create or replace temp view incoming_messages as
select
    row_id,
    line,
    row_id as message_number,
    0 as copy_number,
    conversation_id,
    clean("order") as sort_key,
    role,
    content,
    clean(timestamp) as timestamp
from parsed;
