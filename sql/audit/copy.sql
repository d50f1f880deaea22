-- Copies into an audit all the rows of an earlier one of the same inputs.

insert into run_conversations select * replace ($run_id as run_id) from run_conversations where run_id = $earlier;
insert into run_probes select * replace ($run_id as run_id) from run_probes where run_id = $earlier;
insert into probe_contexts select * replace ($run_id as run_id) from probe_contexts where run_id = $earlier;
insert into real_turns select * replace ($run_id as run_id) from real_turns where run_id = $earlier;
insert into simulated_turns select * replace ($run_id as run_id) from simulated_turns where run_id = $earlier;
insert into labels select * replace ($run_id as run_id) from labels where run_id = $earlier;
insert into turn_quotes select * replace ($run_id as run_id) from turn_quotes where run_id = $earlier;
insert into stage_draws select * replace ($run_id as run_id) from stage_draws where run_id = $earlier;
