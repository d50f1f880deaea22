-- One row: a conversation of a newly loaded log file; or, with the file's name as its id, a new file.

with fresh as (from sources where is_active and not is_checked),

stored as (
    select
        source_id,
        conversation_id,
        copy_number,
        count(*) as messages,
        count(*) filter (speaker is null) as unspoken,
        count(*) filter (speaker not in ('agent', 'customer')) as unknown_speakers,
        count(*) filter (speaker is not null and coalesce(content, '') = '') as empty_turns,
        count(*) filter (speaker is not null and sent_at is null) as untimed
    from raw_messages
    semi join fresh using (source_id)
    group by all
),

listed as (from raw_conversations semi join fresh using (source_id)),

-- Log tables count rows, JSON counts lines; a copy of 0 is a table's.
rows_kept as (
    select source_id, sum(if(copy_number = 0, message_count, 1)) as row_count from listed group by all
    union all
    select source_id, count(*) from rejected_rows group by all
    union all
    select source_id, count(*) from raw_payments group by all
    union all
    select source_id, count(*) from raw_profiles group by all
),

-- What is stored but not used, less what the file's notes count under a reason.
unexplained as (
    select source_id, unspoken as count from stored
    union all
    select source_id, rows_skipped from fresh
    union all
    select source_id, 1 from raw_payments
    where status not in ('paid', 'refunded', 'pending', 'unpaid', 'zero', 'renewal', 'outgoing', 'test', 'item')
    union all
    select source_id, -entry.value
    from (select source_id, unnest(map_entries(notes::map(varchar, bigint))) as entry from fresh)
    where regexp_matches(entry.key, '^(Rows|Messages): ')
)

select
    conversation_id as id,
    coalesce(stored.messages, 0) - coalesce(message_count, 0) as messages_unaccounted,
    coalesce(unknown_speakers, 0) as unknown_speakers,
    coalesce(empty_turns, 0) as empty_turns,
    if(is_timed, coalesce(untimed, 0), 0) as untimed_messages,
    0 as rows_unaccounted
from listed
full join stored using (source_id, conversation_id, copy_number)
join fresh using (source_id)

union all
select
    parse_filename(path), 0, 0, 0, 0,
    abs(rows_read - rows_skipped - coalesce(sum(row_count), 0))::bigint
    + (select abs(sum(count)) from unexplained where unexplained.source_id = fresh.source_id)::bigint
from fresh
left join rows_kept using (source_id)
group by source_id, path, rows_read, rows_skipped;
