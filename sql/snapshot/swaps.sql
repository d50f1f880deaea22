-- One row: a swap and a criterion.

with changes as (
    select run_id, result -> 'swap' as swap, unnest(result -> '$.swap.criteria[*]') as found
    from runs
    where run_id in (select unnest($parts::varchar[]))
)

select
    run_id as part,
    run_id,
    swap ->> 'baseline_run_id' as baseline_run_id,
    swap ->> 'incumbent' as incumbent,
    swap ->> 'candidate' as candidate,
    swap ->> 'verdict' as verdict,
    found ->> 'name' as criterion,
    found ->> 'status' as status,
    as_estimate(found -> 'change') as change,
    (found ->> 'margin')::double as margin
from changes;
