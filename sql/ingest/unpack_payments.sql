-- Input: input_rows, one payment attempt a row under the standard column names. Output: incoming_payments.
-- Where several columns may hold an id, its cell has all of their values, with chr(31) between them.

create or replace temp table parsed as from input_rows;

create or replace temp table payers as
with options as (
    select row_id, place, coalesce(id_map.customer_id, id_of(cell)) as customer_id
    from (
        select row_id, unnest(cells) as cell, generate_subscripts(cells, 1) as place
        from (select row_id, string_split(customer_id, chr(31)) as cells from parsed)
    )
    left join (select customer_key_of(payment_customer_id) as key, min(customer_id) as customer_id from id_map group by all) as id_map
        on id_map.key = customer_key_of(cell)
    where id_of(cell) is not null and not ($is_from_shop and looks_like_guest(id_of(cell)))
),

known as (select customer_key from raw_conversations union select customer_key from raw_profiles),

scored as (select *, customer_key_of(customer_id) in (from known where customer_key is not null) as is_known from options)

-- Of a payment's several customer ids, one that the logs know; else the one from the column that they know best.
select
    row_id,
    arg_max(customer_id, (is_known, column_matches, contains(customer_id, '@'), -place)) as customer_id,
    bool_or(is_known) as is_known
from (select *, sum(is_known::integer) over (partition by place) as column_matches from scored)
group by all;

create or replace temp table named_chats as
with options as (
    select row_id, id_of(unnest(cells)) as conversation_id, generate_subscripts(cells, 1) as place
    from (select row_id, string_split(conversation_id, chr(31)) as cells from parsed)
),

-- A column such as session_id may be the checkout's own. Then the logs know its rows' customers, but not its ids.
best as (
    select place
    from options
    left join payers using (row_id)
    left join (select distinct conversation_id, true as is_logged from raw_conversations) using (conversation_id)
    where conversation_id is not null
    group by all
    having ($names_conversations and place = 1) or 2 * count(is_logged) >= count(*) filter (is_known)
    order by count(is_logged) desc, place
    limit 1
)

select row_id, conversation_id from options semi join best using (place);

create or replace temp table incoming_payments as
select
    row_id,
    line,
    named_chats.conversation_id,
    payers.customer_id,
    $is_from_shop or id_of(replace(parsed.conversation_id, chr(31), '')) is not null as may_lack_ids,
    $has_payment_time and given_time(paid_at) is not null as has_payment_time,
    -- A shop's customer has bought when they order, though the money may come days later.
    if(
        $is_cut_at_order and not regexp_full_match(coalesce(given_time(ordered_at), ''), '\d{0,4}([-/.]\d{1,4}){0,2}'),
        given_time(ordered_at),
        coalesce(given_time(paid_at), given_time(ordered_at))
    ) as written_time,
    clean(amount) as amount,
    regexp_replace(regexp_replace(lower(coalesce(clean(status), '')), '[ -]', '_', 'g'), '^wc_', '') as written_status,
    -- In JSON, records from before a system began to write a status have none, like a table without that column.
    $is_json and coalesce(row_id < (select min(row_id) from parsed where status is not null), false) as predates_status,
    case
        -- In a list of items, only an order's first row has its status and total. The others are its further items.
        when $lists_order_items and clean(status) is null and clean(amount) is null then 'item'
        when mark <> 'shipped' then mark
        when regexp_matches(replace(lower(type), '_', ' '), $other_types::varchar) then 'outgoing'
    end as other_kind,
    other_kind is not null as is_other_row,
    coalesce(mark = 'shipped', false) as is_shipped
from parsed
left join payers using (row_id)
left join named_chats using (row_id);
