-- The real conversations that fitted simulators learn from. Models are fitted from these rows on each run,
-- so that no stored weight outlives an erased conversation.
create table fits (
    fit_id varchar primary key,          -- hashes the conversations and their labels
    recipe varchar not null,             -- hashes the settings that they were drawn and labelled under
    is_frozen boolean not null           -- nights with the same recipe go on using it
);

create table fit_conversations (
    fit_id varchar not null,
    conversation_id varchar not null,
    customer_key varchar,
    fold integer not null,
    is_buyer boolean not null,
    language varchar not null,
    profile json not null,
    turns json not null,
    stages json not null,                -- one for each customer turn; null where the perceiver gave none
    is_exit boolean not null             -- the last agent turn went unanswered
);

-- Every conversation that was ever drawn for a fit. Its words can outlive the fit and its log file in
-- cached calls and simulated turns, and erasure must still find whose they are.
create table fitted_conversations (
    conversation_id varchar primary key,
    customer_key varchar,
    used_at timestamp not null
);

-- Other conversations whose words a simulator was shown for a turn, and so may have repeated.
create table turn_quotes (
    run_id varchar not null,
    simulator varchar not null,
    probe_id varchar not null,
    conversation_id varchar not null
);

-- What a willingness model expected and drew. Chances are in order of depth, with leaving last.
create table stage_draws (
    run_id varchar not null,
    simulator varchar not null,
    probe_id varchar not null,
    chances double[] not null,
    blind_chances double[] not null,
    drawn varchar not null,
    tries integer not null,
    is_copied boolean not null           -- the words are those of an example
);

-- The conversations in each simulator file. Erasing one leaves a null, which marks the file for a refit.
create table simulator_files (path varchar not null, conversation_id varchar);
