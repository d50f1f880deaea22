-- One row: the time until which the payments are complete, going by when their files were written.
-- Files read under one mapping are taken as parts of one export; of several exports the stalest counts.

with entries as (
    select kind, max(written_at) as written_at
    from sources
    where is_active
    group by kind, if(kind = 'payments', mapping_hash, '')
)

select coalesce(min(written_at) filter (kind = 'payments'), min(written_at) filter (kind = 'logs'), $as_of) from entries;
