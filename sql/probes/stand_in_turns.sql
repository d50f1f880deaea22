-- For a dry run, in its copy of the store. A turn that is yet to be simulated stands as the real one, made
-- unique, so that its label is counted as a call of about the right length.

update simulated_turns
set status = 'answered', lost_reason = null, text = probes.real_text || ' #' || simulated_turns.rowid
from probes
where probes.probe_id = simulated_turns.probe_id
    and probes.real_text is not null
    and run_id = $run_id
    and simulator = $simulator
    and (lost_reason = 'call_failed' or ($is_guess and status = 'answered'));
