-- What the embedded perceiver was taught. It is fitted from these rows on each run, so that no stored weight
-- outlives an erased conversation.
create table taught_turns (
    turn_id varchar not null,
    conversation_id varchar not null,
    customer_key varchar,
    is_simulated boolean not null,
    prefix json not null,
    text varchar not null,
    stage varchar not null,
    is_by_people boolean not null,       -- else a language model gave the stage
    taught_at timestamp not null
);

-- Other conversations whose words a taught, simulated turn may repeat.
create table taught_quotes (turn_id varchar not null, conversation_id varchar not null);
