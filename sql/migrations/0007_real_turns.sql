-- The real turns behind a run's figures, with what the predictor expected of each. It holds no text.
create table real_turns (
    run_id varchar not null,
    conversation_id varchar not null,
    customer_key varchar,
    is_buyer boolean not null,
    customer_turn integer not null,
    is_drawn boolean not null,           -- of a random draw of whole conversations; else it is only a probe
    is_positioned boolean not null,
    spot_weight double not null,
    real_depth double,                   -- null at an exit, and where the perceiver gave no stage
    predicted_depth double,
    usual_depth double                   -- the mean prediction at this turn's number
);

-- Of a turn at which the simulator left: whether it went to pay. Null if it has only one way to stop.
alter table simulated_turns add column is_paying boolean;
