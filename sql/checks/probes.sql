-- One row: a probe of the run; or, with no probe, a sampled conversation that should have had one.

with sample as (from run_conversations where run_id = $run_id),

chosen as (
    select probes.*, positions from run_probes join probes using (probe_id) where run_id = $run_id
),

turns as (
    select conversation_id, turn_number, rank() over (partition by conversation_id order by turn_number) as customer_turn
    from (
        select distinct conversation_id, turn_number
        from kept_messages
        semi join sample using (conversation_id)
        where speaker = 'customer'
    )
),

placed as (select conversation_id, sum(len(positions)) as positions_probed from chosen group by all)

select
    concat(conversation_id, '#', chosen.customer_turn) as id,
    -- The prefix has exactly the turns that come before the probed one: for an exit, all that were kept.
    json_array_length(prefix)::bigint - coalesce(turn_number - 1, (
        select max(turn_number) from kept_messages where kept_messages.conversation_id = chosen.conversation_id
    )) as prefix_overrun,
    coalesce(prefix ->> '$[#-1].speaker', '') as last_speaker,
    len(list_filter(json_keys(profile), lambda field: not list_contains($fields::varchar[], field))) as unlisted_fields,
    (real_text is null) <> (turn_number is null) as is_real_turn_wrong,
    sample.is_buyer is distinct from conversations.is_buyer or exclusion is not null as is_outcome_wrong,
    0 as positions_missing
from chosen
left join turns using (conversation_id, customer_turn)
left join sample using (conversation_id)
left join conversations using (conversation_id)

union all
select
    conversation_id, 0, 'agent', 0, false, false,
    (len(list_filter($positions::integer[], lambda p: p * customer_turns > 100)) - coalesce(positions_probed, 0))::bigint
from sample
join conversations using (conversation_id)
left join placed using (conversation_id)
where not is_short;
