-- A batch that is at a provider, or on its way there. The row goes once its answers are stored and its files deleted.
create table provider_batches (
    file_name varchar primary key,
    model_identity varchar not null,
    input_file_id varchar,
    batch_id varchar
);

-- The calls in it whose answers are still to be stored, with the notes that go with each answer.
create table batched_calls (file_name varchar not null, call_key varchar not null, notes json not null);
