-- Input: input_rows, one payment attempt a row under the standard column names. Output: incoming_payments.

create or replace temp table parsed as from input_rows;

create or replace temp table incoming_payments as
with known as (select customer_key from raw_conversations union select customer_key from raw_profiles),

options as (
    select row_id, place, coalesce(id_map.customer_id, given) as customer_id
    from (
        select row_id, unnest([1, 2, 3]) as place, unnest([id_of(customer_id), id_of(customer_id_2), id_of(customer_id_3)]) as given
        from parsed
    )
    left join (select customer_key_of(payment_customer_id) as key, min(customer_id) as customer_id from id_map group by all) as id_map
        on id_map.key = customer_key_of(given)
    where given is not null
),

scored as (select *, customer_key_of(customer_id) in (from known where customer_key is not null) as is_known from options),

-- Of a payment's several customer ids, one that the logs know; else the one from the column that they know best.
chosen as (
    select row_id, arg_max(customer_id, (is_known, column_matches, contains(customer_id, '@'), -place)) as customer_id
    from (select *, sum(is_known::integer) over (partition by place) as column_matches from scored)
    group by all
)

select
    row_id,
    line,
    id_of(conversation_id) as conversation_id,
    chosen.customer_id,
    coalesce(clean(paid_at), clean(ordered_at)) as written_time,
    clean(amount) as amount,
    -- In a list of items, only an order's first row has its status and total. The others are its further items.
    if(
        $lists_order_items and clean(status) is null and clean(amount) is null,
        'unpaid',
        regexp_replace(lower(clean(status)), '[ -]', '_', 'g')
    ) as written_status
from parsed
left join chosen using (row_id);
