-- One row: a real or simulated turn that was read again, with its main stage and the other reading's.

with main as (from labels where run_id = $run_id and reading = 'main'),

other as (from labels where run_id = $run_id and reading = $reading),

chosen as (from run_probes where run_id = $run_id),

sample as (from run_conversations where run_id = $run_id)

select
    main.probe_id,
    main.simulator,
    main.simulator is not null as is_simulated,
    conversation_id,
    customer_key as customer_id,
    is_buyer,
    len(positions) > 0 as is_positioned,
    main.stage,
    other.stage as other_stage
from main
join chosen using (probe_id)
join probes using (probe_id)
join sample using (conversation_id)
join other on other.probe_id = main.probe_id and other.simulator is not distinct from main.simulator
order by main.simulator, conversation_id, customer_turn;
