-- One row: a simulator, with its counts and its Δ worked out a second time, in SQL.

with depths as (
    select probe_id, simulator, list_position($stages::varchar[], stage) as depth
    from labels
    where run_id = $run_id and reading = 'main'
),

positioned as (
    select probe_id, conversation_id from run_probes join probes using (probe_id)
    where run_id = $run_id and len(positions) > 0
),

means as (
    select simulated.simulator, conversation_id, avg(simulated.depth - real.depth) as difference
    from positioned
    join (from depths where simulator is null) as real using (probe_id)
    join (from depths where simulator is not null) as simulated using (probe_id)
    group by all
)

select
    simulator,
    (select count(*) from positioned) as probes,
    avg(difference) filter (not is_buyer) - avg(difference) filter (is_buyer) as delta
from unnest($simulators::varchar[]) as names(simulator)
left join means using (simulator)
left join (from run_conversations where run_id = $run_id) using (conversation_id)
group by all;
