-- Leaves out the settled conversations whose payment could lie in a gap, and takes back those whose gap has closed.

create or replace temp table unseen as
select distinct conversation_id
from conversations
join (select unnest($gaps::struct(gap_from timestamp, gap_until timestamp)[], recursive := true))
    on started_at < coalesce(gap_until, 'infinity')
    and coalesce(last_kept_at, started_at) + $window > coalesce(gap_from, '-infinity')
where coalesce(exclusion, 'outside_payments') = 'outside_payments'
    and coalesce(last_kept_at, started_at) + $window <= $clock
    -- Buyers go too, or these days would hold buyers only. The payment that ends a gap is the first one that is seen.
    and not coalesce(cut_at = gap_until, false)
    and conversation_id not in (
        select conversation_id from raw_conversations
        semi join (from sources where is_active) using (source_id)
        where is_paid is not null and paid_at is null
    );

update conversations set exclusion = null, is_buyer = coalesce(is_buyer, false)
where exclusion = 'outside_payments' and conversation_id not in (from unseen);

update conversations set exclusion = 'outside_payments', is_buyer = nullif(is_buyer, false)
where exclusion is null and conversation_id in (from unseen);
