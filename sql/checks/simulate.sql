-- One row: a probe and a simulator that was to answer it.

with wanted as (
    select simulator, probe_id, concat(simulator, ':', conversation_id, '#', customer_turn) as id
    from run_probes
    join probes using (probe_id), unnest($simulators::varchar[]) as names(simulator)
    where run_id = $run_id
)

select
    coalesce(id, probe_id) as id,
    count(status) as turns,
    coalesce(min(status), 'lost') as status,
    bool_or(coalesce((status = 'answered') <> (coalesce(trim(text), '') <> ''), false)) as is_text_wrong,
    bool_or(coalesce((status = 'lost') <> (lost_reason is not null), false)) as is_reason_wrong
from wanted
full join (from simulated_turns where run_id = $run_id and list_contains($simulators::varchar[], simulator))
    using (simulator, probe_id)
group by all;
