-- Copies into a swap all that it holds fixed: the baseline's sample, probes, real labels and incumbent.
-- A growing audit may have dropped the incumbent early, and then only the probes that it answered count.

create or replace temp table answered as
select probe_id, conversation_id from simulated_turns join probes using (probe_id)
where run_id = $baseline and simulator = $incumbent;

insert into run_conversations
select * exclude (stratum_size) replace (
    $run_id as run_id, weight * stratum_size / count(*) over (partition by is_buyer, is_short) as weight
)
from (select *, count(*) over (partition by is_buyer, is_short) as stratum_size from run_conversations where run_id = $baseline)
semi join answered using (conversation_id);

insert into run_probes select * replace ($run_id as run_id) from run_probes semi join answered using (probe_id) where run_id = $baseline;

insert into probe_contexts
select * replace ($run_id as run_id) from probe_contexts semi join answered using (probe_id) where run_id = $baseline;

insert into real_turns select * replace ($run_id as run_id) from real_turns where run_id = $baseline;

insert into simulated_turns
select * replace ($run_id as run_id) from simulated_turns where run_id = $baseline and simulator = $incumbent;

insert into labels
select * replace ($run_id as run_id)
from labels
semi join answered using (probe_id)
where run_id = $baseline and reading = 'main' and (simulator is null or simulator = $incumbent);

insert into turn_quotes
select * replace ($run_id as run_id) from turn_quotes where run_id = $baseline and simulator = $incumbent;

insert into stage_draws
select * replace ($run_id as run_id) from stage_draws where run_id = $baseline and simulator = $incumbent;
