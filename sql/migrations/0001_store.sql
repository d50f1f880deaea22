-- The first format. Times are UTC. Customer ids are stored only as keyed hashes, called customer_key.

create table facts (name varchar primary key, value varchar not null);

-- One version of one input file, as read under one mapping.
create table sources (
    source_id integer primary key,
    kind varchar not null,               -- logs, payments or profiles
    path varchar not null,
    precedence integer not null,         -- the higher wins where sources disagree
    mapping_hash varchar not null,
    content_hash varchar not null,
    file_stamp varchar not null,         -- changes whenever the file may have
    written_at timestamp not null,
    loaded_at timestamp not null,
    rows_read bigint not null,           -- as counted by the reader
    rows_skipped bigint not null,        -- filtered out, or exact repeats
    is_timed boolean not null,           -- its messages carry times
    has_zoned_times boolean not null,
    has_bare_times boolean not null,     -- times with no zone, and no zone in the settings
    is_kept boolean not null,            -- stays in the store when an audit names other files
    is_active boolean not null,          -- belongs to the present command's input
    is_derived boolean not null,         -- the derived tables reflect it
    is_checked boolean not null
);

-- One copy of a conversation: a line of JSON, or all of a table's rows with one id (copy_number 0).
create table raw_conversations (
    source_id integer not null,
    copy_number bigint not null,
    conversation_id varchar not null,
    customer_key varchar,
    profile json,
    attributes json,
    language varchar,
    is_paid boolean,
    paid_at timestamp,
    message_count bigint not null
);

create table raw_messages (
    source_id integer not null,
    message_number bigint not null,      -- unique within the source
    copy_number bigint not null,
    conversation_id varchar not null,
    sort_key double,
    speaker varchar,                     -- agent or customer; null for system, tool and empty messages
    sent_at timestamp,
    content varchar
);

create table raw_payments (
    source_id integer not null,
    line bigint not null,
    conversation_id varchar,
    customer_key varchar,
    paid_at timestamp,
    status varchar not null              -- paid, refunded or unpaid
);

create table raw_profiles (
    source_id integer not null,
    line bigint not null,
    conversation_id varchar,
    customer_key varchar,
    profile json
);

-- A log row that was set aside. It holds no text from the row.
create table rejected_rows (
    source_id integer not null,
    line bigint not null,
    conversation_id varchar,
    reason varchar not null,
    message_count bigint not null
);

-- Derived from the active sources by the files in truncate/, which describe them.
create table payments (conversation_id varchar, customer_key varchar, paid_at timestamp);

create table conversations (
    conversation_id varchar not null,
    customer_key varchar,
    started_at timestamp,
    last_kept_at timestamp,
    is_buyer boolean,
    cut_at timestamp,
    is_cuttable boolean not null,
    exclusion varchar,
    messages_read bigint not null,
    messages_cut bigint not null,
    customer_turns bigint not null,
    answerable_turns bigint not null,
    is_ended_by_agent boolean not null,
    has_early_payment boolean not null,
    has_late_payment boolean not null
);

create table kept_messages (
    conversation_id varchar not null,
    position integer not null,
    turn_number integer not null,
    speaker varchar not null,
    sent_at timestamp,
    source_id integer not null,
    message_number bigint not null
);

create table unchecked_conversations (conversation_id varchar not null);

-- A model's raw reply. The key hashes the model's identity and the whole request.
create table calls (
    call_key varchar primary key,
    model_identity varchar not null,
    returned_model varchar,
    reply json not null,
    answered_at timestamp not null
);

-- Every conversation that a call quotes, so that erasure can find the call.
create table call_conversations (call_key varchar not null, conversation_id varchar not null);

-- One moment of a conversation, masked. The id hashes the content.
create table probes (
    probe_id varchar primary key,
    conversation_id varchar not null,
    customer_turn integer not null,
    prefix json not null,
    profile json not null,
    language varchar not null,           -- detected from the prefix alone
    real_text varchar                    -- null where the customer never answered
);

create table runs (
    run_id varchar primary key,
    kind varchar not null,
    status varchar not null,             -- running, finished, skipped, failed or crashed
    started_at timestamp not null,
    finished_at timestamp,
    provenance json,                     -- settings, models, prompts and versions
    result json
);

create table run_conversations (
    run_id varchar not null,
    conversation_id varchar not null,
    customer_key varchar,
    is_buyer boolean not null,
    is_short boolean not null,           -- too short for the position probes; spot probes only
    weight double not null,              -- conversations in the logs that this one stands for
    language varchar not null,
    slices json not null                 -- profile fields and attributes to slice results by
);

create table run_probes (
    run_id varchar not null,
    probe_id varchar not null,
    positions integer[] not null,        -- empty for a probe that is only a spot probe
    spot_weight double not null          -- eligible turns over turns drawn; 0 if it was not drawn
);

create table simulated_turns (
    run_id varchar not null,
    simulator varchar not null,
    probe_id varchar not null,
    status varchar not null,             -- answered, left or lost
    text varchar,
    lost_reason varchar,
    is_done boolean not null,
    is_cleaned boolean not null,
    dropped_turns integer not null
);

create table labels (
    run_id varchar not null,
    reading varchar not null,            -- main, or the name of a check on the perceiver
    probe_id varchar not null,
    simulator varchar,                   -- null for the real turn
    stage varchar,
    emotion varchar,
    blocker varchar,
    lost_reason varchar,
    dropped_turns integer not null
);

-- What the perceiver made of the two turns before a probe.
create table probe_contexts (
    run_id varchar not null,
    probe_id varchar not null,
    tactic varchar,
    previous_stage varchar
);
