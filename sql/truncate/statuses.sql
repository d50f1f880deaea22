-- Builds `statuses`. One row: a conversation, and whether at this clock it is audited, pending or excluded.

create or replace temp table statuses as
select
    *,
    case
        when coalesce(last_kept_at, started_at) <= $since then 'before_window'
        when exclusion is not null then exclusion
        -- Buyers wait as long as non-buyers, or recent days would hold buyers only.
        when coalesce(last_kept_at, started_at) + $window > $clock then 'pending'
        when customer_turns < $min_customer_turns then 'too_short'
        else 'eligible'
    end as status
from conversations;
