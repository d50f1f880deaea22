-- One row: a hash of each table that an audit reads, beside the files that were loaded.

select
    (select sum(hash(conversations)) from conversations) as conversations,
    (select sum(hash(call_key, answered_at)) from calls) as calls,
    (select sum(hash(people_labels)) from people_labels) as people_labels;
