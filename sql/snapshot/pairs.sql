-- One row: a run, a probe and a simulator, with the labels of both sides and no text.

with turns as (from simulated_turns where run_id in (select unnest($parts::varchar[]))),

main as (from labels where run_id in (select unnest($parts::varchar[])) and reading = 'main'),

real as (select * exclude (simulator) from main where simulator is null),

-- A simulator that a growing audit dropped has fewer conversations, which then stand for more.
answered as (
    select run_id, simulator, is_buyer, is_short, count(distinct conversation_id) as conversations
    from turns
    join probes using (probe_id)
    join run_conversations using (run_id, conversation_id)
    group by all
),

scales as (
    select * exclude (conversations), max(conversations) over (partition by run_id, is_buyer, is_short) / conversations as scale
    from answered
)

select
    run_id as part,
    run_id,
    simulator,
    coalesce(alias, conversation_id) as conversation_id,
    customer_key,
    is_buyer,
    run_conversations.language,
    customer_turn,
    positions,
    spot_weight * weight * scale as spot_weight,
    real_text is null as is_exit,
    turns.status = 'left' as has_left,
    case
        when turns.status = 'lost' then 'simulator: ' || turns.lost_reason
        when turns.status = 'answered' then 'perceiver: ' || coalesce(real.lost_reason, simulated.lost_reason)
    end as lost_reason,
    tactic,
    real.stage as real_stage,
    simulated.stage as simulated_stage,
    real.emotion as real_emotion,
    simulated.emotion as simulated_emotion,
    real.blocker as real_blocker,
    simulated.blocker as simulated_blocker
from turns
join run_probes using (run_id, probe_id)
join probes using (probe_id)
join run_conversations using (run_id, conversation_id)
join scales using (run_id, simulator, is_buyer, is_short)
left join aliases using (conversation_id)
left join probe_contexts using (run_id, probe_id)
left join real using (run_id, probe_id)
left join main as simulated using (run_id, probe_id, simulator);
