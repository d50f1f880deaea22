-- One row: a probe and a simulator, with the real turn and the simulated one side by side.

with run_labels as (from labels where run_id = $run_id and reading = $reading),

real as (from run_labels where simulator is null),

simulated as (from run_labels where simulator is not null),

chosen as (from run_probes where run_id = $run_id),

sample as (from run_conversations where run_id = $run_id),

turns as (from simulated_turns where run_id = $run_id),

-- A simulator that a growing audit dropped has fewer conversations, which then stand for more.
answered as (
    select simulator, is_buyer, is_short, count(distinct conversation_id) as conversations
    from turns
    join probes using (probe_id)
    join sample using (conversation_id)
    group by all
),

scales as (
    select * exclude (conversations), max(conversations) over (partition by is_buyer, is_short) / conversations as scale
    from answered
),

draws as (select * exclude (run_id) from stage_draws where run_id = $run_id),

contexts as (from probe_contexts where run_id = $run_id)

select
    turns.simulator,
    chosen.probe_id,
    conversation_id,
    customer_key as customer_id,
    is_buyer,
    customer_turn,
    positions,
    spot_weight * weight * scale as spot_weight,
    real_text is null as is_exit,
    turns.status = 'left' as has_left,
    real.stage as real_stage,
    simulated.stage as simulated_stage,
    real.emotion as real_emotion,
    simulated.emotion as simulated_emotion,
    real.blocker as real_blocker,
    simulated.blocker as simulated_blocker,
    tactic,
    previous_stage,
    case
        when turns.status = 'lost' then 'simulator: ' || turns.lost_reason
        when turns.status = 'answered' then 'perceiver: ' || coalesce(real.lost_reason, simulated.lost_reason)
    end as lost_reason,
    is_done,
    is_cleaned,
    greatest(turns.dropped_turns, coalesce(real.dropped_turns, 0)) > 0 as is_shortened,
    real_text,
    turns.text as simulated_text,
    prefix,
    profile,
    sample.language,
    slices,
    chances,
    blind_chances,
    drawn,
    tries,
    is_copied,
    is_paying
from chosen
join probes using (probe_id)
join sample using (conversation_id)
join turns using (probe_id)
join scales using (simulator, is_buyer, is_short)
left join contexts using (probe_id)
left join real using (probe_id)
left join simulated on simulated.probe_id = chosen.probe_id and simulated.simulator = turns.simulator
left join draws on draws.probe_id = chosen.probe_id and draws.simulator = turns.simulator
order by turns.simulator, conversation_id, customer_turn;
