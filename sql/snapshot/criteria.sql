-- One row: a run, a simulator and a criterion.

with simulators as (
    select run_id, unnest(json_keys(result, '$.simulators')) as simulator, unnest(result -> '$.simulators.*') as found
    from runs
    where run_id in (select unnest($parts::varchar[]))
),

criteria as (select run_id, simulator, unnest(found -> '$.criteria[*]') as found from simulators)

select
    run_id as part,
    run_id,
    simulator,
    found ->> 'name' as criterion,
    found ->> 'status' as status,
    as_estimate(found -> 'value') as figure,
    (found ->> 'bound_low')::double as bound_low,
    (found ->> 'bound_high')::double as bound_high
from criteria;
