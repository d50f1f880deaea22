-- Input: input_rows, one message a row under the standard column names. Output: the two incoming_ tables.

create or replace temp table parsed as
select * replace (id_of(conversation_id) as conversation_id, id_of(customer_id) as customer_id) from input_rows;

-- Conversation-level values may stand on every row or on one, but must agree.
create or replace temp table incoming_conversations as
with grouped as (
    select
        min(row_id) as row_id,
        min(line) as line,
        conversation_id,
        -- A guest may sign in during the chat.
        min(customer_id) filter (is_customer and not looks_like_guest(customer_id)) as signed_in_id,
        max(lower(customer_id)) filter (is_customer and not looks_like_guest(customer_id)) as last_id,
        min(lower(customer_id)) filter (is_customer and not looks_like_guest(customer_id)) as first_id,
        min(customer_id) filter (is_customer) as own_id,
        min(customer_id) filter (not is_customer) as other_id,
        min(profile)::json as profile,
        min(attributes)::json as attributes,
        min(clean(language)) as language,
        min(clean(paid)) as paid,
        min(given_time(paid_at)) as paid_at,
        max(given_time(paid_at)) as last_paid_at,
        bool_or(truth_of(paid)) and not bool_and(truth_of(paid)) as is_paid_in_doubt
    from (select *, list_contains($customer_roles, lower(clean(role))) is true as is_customer from parsed)
    where conversation_id is not null
    group by conversation_id
),

-- Some exports put the agent's own id on the agent's rows.
agents as (select coalesce(avg((own_id <> other_id)::integer) > 0.5, false) as have_own_ids from grouped)

select
    row_id,
    line,
    0 as copy_number,
    conversation_id,
    coalesce(signed_in_id, own_id, if(have_own_ids, null, other_id)) as customer_id,
    profile,
    attributes,
    language,
    paid,
    paid_at,
    case
        when is_paid_in_doubt then 'rows of one conversation disagree on "paid"'
        when paid_at <> last_paid_at then 'rows of one conversation disagree on "paid_at"'
        when first_id <> last_id then 'rows of one conversation name different customers'
    end as problem
from grouped, agents;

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
    is_answer is not null as is_answer,
    clean(timestamp) as timestamp
from parsed;
