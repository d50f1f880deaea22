-- One row: whether any active source records payments, in a table of its own or in the logs.

select count(*) > 0 as has_payments
from sources
where is_active
    and (kind = 'payments' or source_id in (select source_id from raw_conversations where paid_at is not null));
