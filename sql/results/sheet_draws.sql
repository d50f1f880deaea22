-- One row: a sheet's row on a conversation of this run, with the turn that it showed.
-- `weight` is the inverse of the turn's chance to stand for its conversation in labelling/candidates.sql.
-- It is null where the row cannot speak for this run.

with answered as (
    select
        run_id,
        probe_id,
        simulator,
        text,
        real_text,
        count(*) over (partition by run_id, conversation_id) as choices
    from simulated_turns
    join probes using (probe_id)
    where status = 'answered' and real_text is not null
        and (run_id = $run_id or run_id in (select run_id from sheet_rows))
),

drawable as (
    select run_id, probe_id, simulator, text, choices as weight from answered
    union all
    select run_id, probe_id, null, real_text, choices / count(*) from answered
    group by run_id, probe_id, real_text, choices
),

this_run as (
    select probe_id, simulator, text, count(*) over (partition by simulator) as turns
    from drawable
    where run_id = $run_id
),

-- A sheet is a random sample only of the turns that it could have drawn. The few replies that a changed
-- simulator repeats, or the days that two nights share, are not like the rest.
shared as (
    select drawable.*
    from drawable
    join this_run on this_run.probe_id = drawable.probe_id and this_run.text = drawable.text
        and this_run.simulator is not distinct from drawable.simulator
    qualify count(*) over (partition by run_id, drawable.simulator) >= 0.9 * turns
)

select
    sheet.probe_id,
    sheet.simulator,
    sheet.conversation_id,
    prefix,
    if(sheet.simulator is null, real_text, shared.text) as text,
    weight
from sheet_rows as sheet
join probes using (probe_id)
left join shared on shared.run_id = sheet.run_id and shared.probe_id = sheet.probe_id
    and shared.simulator is not distinct from sheet.simulator
where sheet.conversation_id in (select conversation_id from run_conversations where run_id = $run_id)
order by row_id;
