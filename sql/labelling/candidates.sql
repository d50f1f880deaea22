-- One row: a conversation of the run, with the one probe that may stand for it on a sheet.
-- A second probe's context would show the first one's real turn. Real and simulated rows come from the
-- same pool of probes, those that both sides answered, so that the context does not tell the side.
-- results/sheet_draws.sql works out each turn's chance of being drawn here, so the two change together.

with answered as (from simulated_turns where run_id = $run_id and status = 'answered'),

sample as (from run_conversations where run_id = $run_id),

drawn as (
    select conversation_id, is_buyer, probe_id, simulator, prefix, real_text, text as simulated_text
    from answered
    join probes using (probe_id)
    join sample using (conversation_id)
    where real_text is not null
    qualify 1 = row_number() over (
        partition by conversation_id order by md5(concat_ws(':', $run_id, probe_id, simulator))
    )
),

ranked as (
    select *, row_number() over (partition by is_buyer order by md5(concat_ws(':', $run_id, conversation_id))) as rank
    from drawn
)

-- Outcomes and sides take turns, so that a sheet of any length is balanced.
select * exclude (rank, is_buyer), (rank + is_buyer::integer) % 2 = 0 as is_simulated
from ranked
order by rank, is_buyer
limit $rows;
