-- Input: input_rows, one message a row under the standard column names. Output: the two incoming_ tables.

create or replace temp table parsed as from input_rows;

-- Conversation-level values may stand on every row or on one, but must agree.
create or replace temp table incoming_conversations as
select
    min(line) as line,
    0 as copy_number,
    clean(conversation_id) as conversation_id,
    -- Some exports put the agent's own id on the agent's rows.
    coalesce(
        min(clean(customer_id)) filter (list_contains($customer_roles, lower(clean(role)))),
        min(clean(customer_id))
    ) as customer_id,
    arg_min(profile, line)::json as profile,
    arg_min(attributes, line)::json as attributes,
    min(clean(language)) as language,
    min(clean(paid)) as paid,
    min(clean(paid_at)) as paid_at,
    case
        when bool_or(truth_of(paid)) and not bool_and(truth_of(paid)) then 'rows of one conversation disagree on "paid"'
        when min(clean(paid_at)) <> max(clean(paid_at)) then 'rows of one conversation disagree on "paid_at"'
        when min(lower(clean(customer_id))) filter (list_contains($customer_roles, lower(clean(role))))
            <> max(lower(clean(customer_id))) filter (list_contains($customer_roles, lower(clean(role))))
            then 'rows of one conversation name different customers'
    end as problem
from parsed
where clean(conversation_id) is not null
group by clean(conversation_id);

create or replace temp view incoming_messages as
select
    line,
    line as message_number,
    0 as copy_number,
    clean(conversation_id) as conversation_id,
    clean("order") as sort_key,
    role,
    content,
    clean(timestamp) as timestamp
from parsed;
