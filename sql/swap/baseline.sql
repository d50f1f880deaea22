-- At most one row: the latest audit or night that finished and had enough data to put probes to a simulator.

select run_id, result
from runs
where kind in ('audit', 'nightly') and status = 'finished' and run_id in (select run_id from simulated_turns)
order by started_at desc
limit 1;
