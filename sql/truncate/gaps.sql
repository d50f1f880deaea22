-- One row: a stretch of the logs in which the payments have no row, with the chance of that if none were missing.

with stamps as (
    select paid_at, status in ('paid', 'refunded') as is_sale
    from raw_payments
    semi join (from sources where is_active) using (source_id)
    where paid_at is not null

    union all
    -- Where a payment's time is not read, its chat shows when it came.
    select coalesce(cut_at, started_at), true
    from conversations
    where is_buyer and started_at is not null and exists (from sources where is_active and kind = 'payments')
),

delays as (
    select coalesce(median(cut_at - started_at), interval 0 seconds) as usual_delay, count(*) > 0 as has_buyers
    from conversations
    where is_buyer
),

-- When each conversation's payment would usually have come.
due as (select started_at + usual_delay as due_at from conversations, delays where due_at <= $clock),

logs as (select count(*) as chats, min(due_at) as first_due_at, max(due_at) as last_due_at from due),

-- Sales in one hour count once, since they may be one batch.
sales as (
    select
        count(distinct date_trunc('hour', paid_at)) as all_hours,
        count(distinct date_trunc('hour', paid_at)) filter (paid_at between first_due_at and last_due_at) as busy_hours
    from stamps, logs
    where is_sale
),

gaps as (
    select paid_at as starts_at, lead(paid_at) over (order by paid_at) as ends_at
    from (select paid_at from stamps union select timestamp '-infinity')
    qualify ends_at is null or ends_at - interval 12 hours > starts_at
),

measured as (
    select
        if(isfinite(starts_at), starts_at, null) as gap_from,
        ends_at as gap_until,
        count(*) as gap_chats,
        epoch(coalesce(gap_until, max(due_at)) - coalesce(gap_from, min(due_at))) / 86400 as days
    from due
    asof join gaps on due_at > starts_at
    where ends_at is null or due_at < ends_at
    group by starts_at, ends_at
)

select
    gap_from,
    gap_until,
    case
        -- Of many gaps between payments, some are long by chance.
        when gap_from is not null and gap_until is not null then pow(1 - gap_chats / (chats + 1), busy_hours) * greatest(busy_hours, 1)
        else pow(1 - gap_chats / (chats + 1), if(has_buyers, busy_hours, all_hours))
    end as chance
from measured, logs, sales, delays
where (last_due_at - first_due_at > interval 1 day or not has_buyers and days > 1)
    -- A shop may take no money at night or over a weekend.
    and days > case when gap_from is null or gap_until is null then 0.5 when isodow(gap_from) >= 5 then 3 else 1 end
order by gap_from nulls first;
