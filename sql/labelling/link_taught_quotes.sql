-- Fills `taught_quotes`. One row: a taught, simulated turn, and a conversation that its simulator was shown.

delete from taught_quotes;

insert into taught_quotes
select distinct taught.turn_id, turn_quotes.conversation_id
from turn_quotes
join simulated_turns using (run_id, simulator, probe_id)
join probes using (probe_id)
join taught_turns as taught
    on taught.is_simulated and taught.conversation_id = probes.conversation_id and taught.text = simulated_turns.text;
