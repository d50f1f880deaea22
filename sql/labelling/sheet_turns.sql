-- One row: a sheet's row, with the turn that it showed.

with wanted as (from sheet_rows where row_id in (select unnest($row_ids::varchar[])))

select
    row_id,
    wanted.run_id,
    wanted.conversation_id,
    customer_key,
    sample.language,
    prefix,
    wanted.simulator is not null as is_simulated,
    coalesce(turns.text, real_text) as text
from wanted
join probes using (probe_id)
join run_conversations as sample on sample.run_id = wanted.run_id and sample.conversation_id = wanted.conversation_id
left join simulated_turns as turns
    on turns.run_id = wanted.run_id and turns.probe_id = wanted.probe_id and turns.simulator = wanted.simulator;
