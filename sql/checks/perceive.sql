-- One row: a real or simulated turn that was to be labelled, in each reading that the run's settings ask for.
-- An empty string stands for a missing label.

with run as (select provenance -> 'settings' as settings from runs where run_id = $run_id),

answered as (
    select probe_id, conversation_id, prefix, concat(conversation_id, '#', customer_turn) as id
    from run_probes
    join probes using (probe_id)
    where run_id = $run_id and real_text is not null
),

turns as (
    select probe_id, '' as simulator, id from answered
    union all
    select probe_id, simulator, concat(simulator, ':', id)
    from simulated_turns
    join answered using (probe_id)
    where run_id = $run_id and status = 'answered'
),

with_later_turns as (
    from answered
    semi join kept_messages as kept
        on kept.conversation_id = answered.conversation_id and turn_number > json_array_length(prefix) + 1
),

wanted as (
    select 'main' as reading, probe_id, simulator, id from turns
    union all
    select 'second', probe_id, simulator, concat(id, ' (second perceiver)')
    from turns, run
    where (settings ->> 'second_perceiver') is not null
    union all
    select 'look_ahead', probe_id, '', concat(id, ' (look-ahead)')
    from with_later_turns, run
    where (settings ->> '$.perceiver.look_ahead') = 'true'
),

given as (select * replace (coalesce(simulator, '') as simulator) from labels where run_id = $run_id)

select
    coalesce(id, probe_id) as id,
    count(given.run_id) as labels,
    coalesce(min(stage), '') as stage,
    coalesce(min(emotion), '') as emotion,
    coalesce(min(blocker), '') as blocker,
    coalesce(min(tactic), '') as tactic,
    bool_or(given.run_id is not null and (stage is null) = (lost_reason is null)) as is_reason_wrong
from wanted
full join given using (reading, probe_id, simulator)
left join (from probe_contexts where run_id = $run_id) as contexts using (probe_id)
group by all;
