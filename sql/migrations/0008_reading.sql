-- What was noticed while a file was read. It holds no customer's text.
alter table sources add column reader_version integer default 0;
alter table sources add column notes json default '{}';                -- each sentence, with the count that fills its #
alter table sources add column has_zone_column boolean default false;
alter table sources add column dropped_share double default 0;         -- of its messages' text, not counting a model's own steps
