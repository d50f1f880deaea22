-- One row: a real or simulated turn that was to be labelled. An empty string stands for a missing label.

with answered as (
    select probe_id, concat(conversation_id, '#', customer_turn) as id
    from run_probes
    join probes using (probe_id)
    where run_id = $run_id and real_text is not null
),

wanted as (
    select probe_id, '' as simulator, id from answered
    union all
    select probe_id, simulator, concat(simulator, ':', id)
    from simulated_turns
    join answered using (probe_id)
    where run_id = $run_id and status = 'answered'
),

given as (select * replace (coalesce(simulator, '') as simulator) from labels where run_id = $run_id and reading = 'main')

select
    coalesce(id, probe_id) as id,
    count(given.run_id) as labels,
    coalesce(min(stage), '') as stage,
    coalesce(min(emotion), '') as emotion,
    coalesce(min(blocker), '') as blocker,
    coalesce(min(tactic), '') as tactic,
    bool_or(given.run_id is not null and (stage is null) = (lost_reason is null)) as is_reason_wrong
from wanted
full join given using (probe_id, simulator)
left join (from probe_contexts where run_id = $run_id) as contexts using (probe_id)
group by all;
