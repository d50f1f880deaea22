-- The tables that staging a file starts with.

create or replace temp table spellings (written varchar, iso varchar);
create or replace temp table id_map (payment_customer_id varchar, customer_id varchar);
create or replace temp table odd_times (line bigint, written varchar);
