-- One row: the size of a run's sample.

select
    count(*) filter (is_buyer and not is_short) as buyers,
    count(*) filter (not is_buyer and not is_short) as non_buyers,
    count(*) filter (is_short) as short,
    (select count(*) from run_probes where run_id = $run_id) as probes
from run_conversations
where run_id = $run_id;
