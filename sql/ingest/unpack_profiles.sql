-- Input: input_rows, one profile a row. Output: staged_profiles.

create or replace temp table staged_profiles as
select row_id, line, id_of(conversation_id) as conversation_id, id_of(customer_id) as customer_id, profile::json as profile
from input_rows;
