-- Input: input_rows (row_id, line, text), one JSON conversation a row. Output: the two incoming_ tables, still as text.

-- Shortening text in JavaScript can leave the first half of an emoji, which DuckDB's parser refuses.
create or replace temp macro without_half_emoji(text) as if(
    contains(text, '\ud'), regexp_replace(text, '\\ud[89ab]..("|[^\\]|\\[^u])', '\\ufffd\1', 'g'), text
);

create or replace temp table parsed as
select
    row_id,
    line,
    try(from_json(without_half_emoji(text), '{
        "id": "VARCHAR", "customer_id": "VARCHAR", "profile": "JSON", "attributes": "JSON",
        "language": "VARCHAR", "paid": "VARCHAR", "paid_at": "VARCHAR",
        "messages": [{"role": "VARCHAR", "content": "VARCHAR", "timestamp": "VARCHAR"}]
    }')) as record,
    -- A broken line may still say whose it was, and that conversation must then be left out whole.
    if(record is null, regexp_extract(text, '^\s*\{\s*"id"\s*:\s*"?([^",}]+)"?\s*,', 1), null) as salvaged_id,
    if(record is null, regexp_extract(text, '(?i)"(?:customer|user)_?id"\s*:\s*"?([^",}]+)', 1), null) as salvaged_customer_id
from input_rows;

create or replace temp table incoming_conversations as
select
    row_id,
    line,
    row_id as copy_number,
    id_of(coalesce(record.id, salvaged_id)) as conversation_id,
    id_of(coalesce(record.customer_id, salvaged_customer_id)) as customer_id,
    record.profile,
    record.attributes,
    clean(record.language) as language,
    clean(record.paid) as paid,
    given_time(record.paid_at) as paid_at,
    case
        when record is null then 'not valid JSON'
        when record.messages is null then 'no "messages" list'
        when json_type(record.profile) not in ('OBJECT', 'NULL') then '"profile" is not an object'
        when json_type(record.attributes) not in ('OBJECT', 'NULL') then '"attributes" is not an object'
    end as problem
from parsed;

create or replace temp view incoming_messages as
with messages as (
    select
        row_id,
        line,
        id_of(record.id) as conversation_id,
        unnest(record.messages) as message,
        generate_subscripts(record.messages, 1) as place
    from parsed
)

select
    row_id,
    line,
    (row_id << 24) + place as message_number,
    row_id as copy_number,
    conversation_id,
    null::varchar as sort_key,
    message.role,
    message.content,
    false as is_answer,
    clean(message.timestamp) as timestamp
from messages;
