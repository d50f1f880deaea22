-- One row: a file that this command reads.

with rejected as (
    select source_id, count(*) as row_count, sum(message_count)::bigint as message_count
    from rejected_rows
    group by all
)

select
    kind,
    coalesce(alias_of(chat_name), path) as path,
    content_hash as sha256,
    rows_read,
    rows_skipped,
    coalesce(row_count, 0) as rows_rejected,
    coalesce(message_count, 0) as messages_rejected
from sources
left join rejected using (source_id)
where is_active
order by kind, precedence, sources.path, source_id;
