-- Builds `messages`. One row: a message of a changed conversation, in order, with overlapping copies merged.

create or replace temp table messages as
with raw as not materialized (
    select raw_messages.*, copy_count, rank
    from raw_messages
    join active_sources using (source_id)
    join changed using (conversation_id)
),

overlapping as (
    select
        *,
        bool_and(sent_at is not null or sort_key is not null or speaker is null) over (partition by conversation_id)
            as is_mergeable,
        min(sent_at) over (partition by conversation_id) as first_sent_at,
        row_number() over (
            partition by conversation_id, source_id, copy_number, sent_at, speaker, md5_number(content)
            order by message_number
        ) as occurrence
    from raw
    where copy_count > 1
),

ranked_copies as (
    select
        conversation_id,
        source_id,
        copy_number,
        row_number() over (partition by conversation_id order by message_count desc, rank desc, copy_number desc)
            as copy_rank
    from copies
    where conversation_id in (select conversation_id from changed where copy_count > 1)
),

-- Copies with times are united. Without times messages cannot be matched up, so the longest copy stands.
merged as (
    select overlapping.*, copy_rank
    from overlapping
    join ranked_copies using (conversation_id, source_id, copy_number)
    -- History that a trace only repeats (see formats/langfuse.py) gives way to the earlier traces themselves.
    where (is_mergeable or copy_rank = 1) and not coalesce(sort_key <= -1e9 and sent_at > first_sent_at, false)
    qualify 1 = row_number() over (
        partition by conversation_id, sent_at, sort_key, speaker, md5_number(content),
            if(sort_key is null, occurrence, 1)
        order by copy_rank
    )
),

united as (
    select conversation_id, source_id, message_number, rank, sort_key, speaker, sent_at, content
    from raw
    where copy_count = 1

    union all
    select conversation_id, source_id, message_number, rank, sort_key, speaker, sent_at, content
    from merged
)

select
    conversation_id,
    row_number() over (
        partition by conversation_id order by sent_at nulls first, sort_key, rank, message_number
    )::integer as position,
    speaker,
    sent_at,
    is_marker,
    source_id,
    message_number
from (
    select * exclude (content), if($marker is null, false, regexp_matches(content, coalesce($marker, ''))) as is_marker
    from united
);
