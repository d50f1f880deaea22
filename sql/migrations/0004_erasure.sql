-- Keyed hashes of forgotten customers, and of their conversations' ids, so that no later load brings them back.
create table forgotten (key varchar primary key);

alter table rejected_rows add column customer_key varchar;
