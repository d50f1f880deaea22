-- Builds `doomed`. One row: a conversation whose text is older than $cutoff.
-- Without times, its age counts from when it was loaded; once its file is dropped, from its last run,
-- or if it was in none, from when it was taught.

create or replace temp table doomed as
with logged as (
    select conversation_id, coalesce(max(sent_at), max(loaded_at)) as last_at
    from raw_messages
    join sources using (source_id)
    group by all
),

probed as (
    select conversation_id, max(used_at) as last_at
    from (
        select conversation_id, started_at as used_at from run_conversations join runs using (run_id)
        union all select conversation_id, used_at from fitted_conversations
    )
    group by all
),

taught as (select conversation_id, max(taught_at) as last_at from taught_turns group by all)

select conversation_id
from logged
full join probed using (conversation_id)
full join taught using (conversation_id)
where coalesce(logged.last_at, probed.last_at, taught.last_at) < $cutoff;
