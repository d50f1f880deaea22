-- One row per probe: its customer, the other conversations whose words its simulated turns may repeat,
-- and how many turns of its prefix its real turn was labelled without, if it has been labelled.

with wanted as (
    select unnest($probe_ids::varchar[]) as probe_id
),

quoted as (
    select probe_id, list(distinct conversation_id) as quotes
    from turn_quotes
    semi join wanted using (probe_id)
    where run_id = $run_id
    group by all
),

customers as (
    select probe_id, customer_key
    from probes
    join run_conversations using (conversation_id)
    semi join wanted using (probe_id)
    where run_id = $run_id
),

real_labels as (
    select probe_id, dropped_turns
    from labels
    where run_id = $run_id and reading = 'main' and simulator is null
)

select probe_id, customer_key, coalesce(quotes, []) as quotes, coalesce(dropped_turns, 0) as dropped_turns
from wanted
left join customers using (probe_id)
left join quoted using (probe_id)
left join real_labels using (probe_id);
