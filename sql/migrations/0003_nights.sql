-- A source that a nightly run read is history: its file may be rotated away, so other commands never drop it.
alter table sources add column is_history boolean default false;

-- One simulator on one night. It holds figures only, so it outlives the text that they came from.
create table nights (
    run_id varchar not null,
    simulator varchar not null,
    series_id varchar not null,          -- nights can be compared only within a series
    window_start timestamp not null,
    window_end timestamp not null,
    recorded_at timestamp not null,
    verdict varchar not null,
    fewest_conversations integer not null,  -- in the smaller group
    marginal_bias json,
    delta json,
    is_drifting boolean not null
);

create table alerts (
    run_id varchar not null,
    kind varchar not null,
    simulator varchar,
    message varchar not null,
    raised_at timestamp not null,
    is_delivered boolean not null
);
