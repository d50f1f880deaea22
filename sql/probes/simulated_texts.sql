-- One row per simulator that answered one of these probes, with its words.

select probe_id, simulator, text
from simulated_turns
where run_id = $run_id
    and status = 'answered'
    and probe_id in (select unnest($probe_ids::varchar[]))
order by all;
