-- Builds `sampled` from given ids, in place of a draw. One row: a named conversation that the store holds.

create or replace temp table sampled as
select conversation_id, customer_key, is_buyer, false as is_short, 1.0::double as weight
from conversations
where conversation_id in (select unnest($conversation_ids::varchar[]));
