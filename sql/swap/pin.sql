-- Copies into a swap all that it holds fixed: the baseline's sample, probes, real labels and incumbent.

insert into run_conversations select * replace ($run_id as run_id) from run_conversations where run_id = $baseline;

insert into run_probes select * replace ($run_id as run_id) from run_probes where run_id = $baseline;

insert into probe_contexts select * replace ($run_id as run_id) from probe_contexts where run_id = $baseline;

insert into simulated_turns
select * replace ($run_id as run_id) from simulated_turns where run_id = $baseline and simulator = $incumbent;

insert into labels
select * replace ($run_id as run_id)
from labels
where run_id = $baseline and reading = 'main' and (simulator is null or simulator = $incumbent);

insert into turn_quotes
select * replace ($run_id as run_id) from turn_quotes where run_id = $baseline and simulator = $incumbent;

insert into stage_draws
select * replace ($run_id as run_id) from stage_draws where run_id = $baseline and simulator = $incumbent;
