-- Forgets a run's choice of probes, and those of them that no other run uses.

delete from probes where probe_id in (
    select probe_id from run_probes group by probe_id having bool_and(run_id = $run_id)
);

delete from run_probes where run_id = $run_id;

delete from run_conversations where run_id = $run_id;
