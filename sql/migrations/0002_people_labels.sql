-- People's labels, and the sheets that they are collected on. Neither table holds any text of a turn.

-- What a blind sheet's row stands for.
create table sheet_rows (
    row_id varchar primary key,
    run_id varchar not null,
    probe_id varchar not null,
    simulator varchar,                   -- null for the real turn
    conversation_id varchar not null
);

-- One person's stage for one turn, beside one perceiver's. Kappa is computed from these rows whenever
-- it is shown, so that erasing a conversation also takes it out of the figure.
create table people_labels (
    perceiver_key varchar not null,      -- hashes the perceiver's identity and prompts
    turn_id varchar not null,
    labeller varchar not null,
    conversation_id varchar not null,
    customer_key varchar,
    is_simulated boolean not null,
    stage varchar not null,
    perceived_stage varchar
);
