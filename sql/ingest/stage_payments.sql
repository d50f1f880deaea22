-- Input: input_rows, one payment attempt a row. Converts the values, and lists in bad_rows those that cannot be.

create or replace temp table staged_payments as
with cleaned as (
    select
        line,
        clean(conversation_id) as conversation_id,
        clean(customer_id) as customer_id,
        clean(paid_at) as written_time,
        clean(amount) as amount,
        regexp_replace(lower(clean(status)), '[ -]', '_', 'g') as written_status
    from input_rows
)

select
    *,
    if($reads_payment_times, time_of(written_time), null) as paid_at,
    -- Only an amount's sign matters, so no decimal separator has to be guessed.
    case
        when list_contains($unpaid_statuses, written_status) then 'unpaid'
        when regexp_matches(amount, '\d') and regexp_matches(amount, '^[^1-9]*([eE][+-]?\d+)?$|^\D*[-−(]') then 'unpaid'
        when list_contains($refunded_statuses, written_status) then 'refunded'
        when list_contains($paid_statuses, written_status) or not $has_status then 'paid'
    end as status
from cleaned;

create or replace temp table bad_rows as
select line, unnest(problem)
from (
    select
        line,
        case
            when status is null then {'reason': 'unknown status', 'value': coalesce(written_status, '')}
            when status = 'unpaid' then null
            when not regexp_matches(amount, '\d') then {'reason': 'unreadable amount', 'value': amount}
            when $has_amount and not $has_status and amount is null and paid_at is null
                then {'reason': 'no amount', 'value': null}
            when conversation_id is null and customer_id is null
                then {'reason': 'neither a conversation id nor a customer id', 'value': null}
            when $reads_payment_times and paid_at is null
                then {'reason': 'unreadable payment time', 'value': coalesce(written_time, '')}
        end as problem
    from staged_payments
)
where problem is not null;
