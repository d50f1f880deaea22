-- One row: a status and an outcome, with its conversations and messages.

select
    status,
    is_buyer,
    count(*) as conversations,
    sum(messages_read)::bigint as messages_read,
    sum(messages_cut)::bigint as messages_cut,
    count(*) filter (is_buyer and not is_cuttable) as uncut_buyers,
    count(*) filter (started_at is null) as untimed,
    count(*) filter (has_early_payment) as early_payments,
    count(*) filter (has_late_payment) as late_payments
from statuses
group by all
order by all;
