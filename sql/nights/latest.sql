-- One row: where the logs and the payments end, and how many payments came in the days before their end.

with last_payment as (select max(paid_at) as last_paid_at from payments where paid_at <= $as_of)

select
    coalesce(
        (select max(coalesce(last_kept_at, started_at)) from conversations where started_at <= $as_of),
        (select max(written_at) from sources where is_active and kind = 'logs')
    ) as logs_end_at,
    last_paid_at,
    (select count(*) from payments where paid_at between last_paid_at - to_days($days) and last_paid_at) as recent_payments
from last_payment;
