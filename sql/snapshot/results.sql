-- One row: a run and a simulator. Its breakdowns stay out, since they name profile values.

with simulators as (
    select run_id, unnest(json_keys(result, '$.simulators')) as simulator, unnest(result -> '$.simulators.*') as found
    from runs
    where run_id in (select unnest($parts::varchar[]))
)

select
    run_id as part,
    run_id,
    simulator,
    found ->> 'verdict' as verdict,
    (found ->> 'buyers')::bigint as buyers,
    (found ->> 'non_buyers')::bigint as non_buyers,
    (found ->> 'probes')::bigint as probes,
    (found ->> 'left_probes')::bigint as left_probes,
    (found ->> 'lost_probes')::bigint as lost_probes,
    as_estimate(found -> 'bias_non_buyers') as bias_non_buyers,
    as_estimate(found -> 'bias_buyers') as bias_buyers,
    as_estimate(found -> 'marginal_bias') as marginal_bias,
    as_estimate(found -> 'delta') as delta,
    as_estimate(found -> 'cohens_d') as cohens_d,
    as_estimate(found -> 'blind_delta') as blind_delta,
    as_estimate(found -> 'reference_delta') as reference_delta,
    as_estimate(found -> 'excess_delta') as excess_delta,
    as_estimate(found -> 'tracking') as tracking,
    (found ->> 'p_value')::double as p_value,
    coalesce((found ->> 'is_outcome_informed')::boolean, false) as is_outcome_informed
from simulators;
