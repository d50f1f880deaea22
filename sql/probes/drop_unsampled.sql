-- Takes out of a run all that belongs to probes which are no longer in its sample.

create or replace temp table in_sample as select probe_id from run_probes where run_id = $run_id;

delete from simulated_turns where run_id = $run_id and probe_id not in (from in_sample);
delete from turn_quotes where run_id = $run_id and probe_id not in (from in_sample);
delete from stage_draws where run_id = $run_id and probe_id not in (from in_sample);
delete from labels where run_id = $run_id and probe_id not in (from in_sample);
delete from probe_contexts where run_id = $run_id and probe_id not in (from in_sample);
