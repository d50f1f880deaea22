-- The sentence vectors that the latest audit used. They are made from customers' text, so any erasure empties it.
create table embeddings (encoder varchar not null, text_hash blob not null, vector blob not null);
