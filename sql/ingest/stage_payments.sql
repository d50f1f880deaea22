-- Input: incoming_payments. Converts the values, and lists in bad_rows those that cannot be.

create or replace temp table staged_payments as
select
    incoming_payments.*,
    coalesce(iso, written_time) as time_text,
    if($reads_payment_times, time_of(time_text), null) as paid_at,
    -- Only an amount's sign matters, so no decimal separator has to be guessed.
    case
        when is_other_row then other_kind
        when list_contains($unpaid_statuses, written_status) then 'unpaid'
        -- Of cancelled orders that the settings call refunded, only some were ever paid.
        when $has_payment_time and not has_payment_time and list_contains($usually_unpaid, written_status)
            and list_contains($refunded_statuses, written_status) then 'unpaid'
        when is_amount(amount)
            and regexp_matches(amount, '^[^1-9]*([eE][+-]?\d+)?$|^\D*[-−–▲△(]|\d[^\d.,]*-$') then 'zero'
        -- Goods that are sent before the money comes, as with cash on delivery, were bought.
        when list_contains($pending_statuses, written_status) then if(is_shipped, 'paid', 'pending')
        when list_contains($refunded_statuses, written_status) then 'refunded'
        when list_contains($paid_statuses, written_status) or not $has_status or predates_status then 'paid'
    end as status
from incoming_payments
left join spellings on written = written_time;

create or replace temp table odd_times as
select line, written_time as written from staged_payments
where $reads_payment_times and paid_at is null and written_time is not null;

create or replace temp table bad_rows as
with days_only as (
    -- A date that a tool has widened to midnight would put every payment before its chat.
    select count(distinct paid_at) >= 5 and bool_and(regexp_matches(time_text, '[T ]00:00(:00(\.0+)?)?(Z|[+-].*)?$')) as is_days_only
    from staged_payments
    where paid_at is not null
),

doubted as (
    select
        *,
        not is_other_row and status in ('unpaid', 'pending') and list_contains($unpaid_statuses || $pending_statuses, written_status)
            and not list_contains($stated_statuses, written_status) as is_unpaid_by_default,
        -- In a table of attempts every row has a time, whatever its column is called.
        $has_order_time or written_status = 'unpaid' or (
            status = 'pending'
            and (select bool_or(not has_payment_time) from staged_payments where status in ('unpaid', 'pending') and not is_other_row)
        ) as is_time_proof
    from staged_payments
)

select row_id, line, unnest(problem)
from (
    select
        row_id,
        line,
        case
            when status is null then {'reason': 'unknown status', 'value': written_status}
            when is_unpaid_by_default and has_payment_time and is_time_proof
                then {'reason': 'the status means unpaid, but there is a payment time', 'value': written_status}
            -- Stripe's payments that are processing have not succeeded yet. WooCommerce's orders are paid.
            when is_unpaid_by_default and written_status = 'processing' and not list_contains($product_statuses, written_status)
                and not (select bool_or(written_status = 'succeeded') from staged_payments)
                then {'reason': 'a status that means paid in some shops and unpaid in others', 'value': written_status}
            when status not in ('paid', 'refunded') then null
            when greatest(length(conversation_id), length(customer_id)) > $longest_id
                then {'reason': 'an id past the length limit', 'value': null}
            when not is_amount(amount) then {'reason': 'unreadable amount', 'value': amount}
            when $has_amount and not $has_status and amount is null and paid_at is null
                then {'reason': 'no amount', 'value': null}
            -- A shop's guests have no id. They count among the payments that match nothing.
            when conversation_id is null and customer_id is null and not may_lack_ids
                then {'reason': 'neither a conversation id nor a customer id', 'value': null}
            when is_rounded(conversation_id) or is_rounded(customer_id)
                then {'reason': 'a spreadsheet has rounded this id', 'value': null}
            when $reads_payment_times and (paid_at is null or is_days_only)
                then {'reason': 'unreadable payment time', 'value': coalesce(written_time, '')}
        end as problem
    from doubted, days_only
)
where problem is not null;
