-- One row: a run and a model.

with models as (
    select run_id, unnest(result -> '$.usage[*]') as found from runs where run_id in (select unnest($parts::varchar[]))
)

select
    run_id as part,
    run_id,
    found ->> 'model' as model,
    (found ->> '$.made.calls')::bigint as calls_made,
    (found ->> '$.cached.calls')::bigint as calls_cached,
    (found ->> 'failed')::bigint as calls_failed,
    (found ->> '$.made.prompt_tokens')::bigint as prompt_tokens,
    (found ->> '$.made.completion_tokens')::bigint as completion_tokens,
    (found ->> '$.made.cost')::double as cost,
    (found ->> '$.cached.cost')::double as cost_saved
from models;
