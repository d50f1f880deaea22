-- Takes out of a file's earlier versions what its new version repeats, so that a full export rewritten
-- every night does not pile up. What only an earlier version holds stays.

create or replace temp table earlier as
select old.source_id
from sources as old
join sources as new using (kind, path, mapping_hash)
where new.source_id = $source_id and old.source_id <> $source_id and old.is_history and old.is_active;

create or replace temp table repeated as
with old_messages as (from raw_messages semi join earlier using (source_id)),

new_messages as (from raw_messages where source_id = $source_id),

unrepeated as (
    select distinct source_id, conversation_id
    from old_messages as old
    anti join new_messages as new
        on new.conversation_id = old.conversation_id
        and (new.sent_at, new.sort_key, new.speaker, new.content) is not distinct from (old.sent_at, old.sort_key, old.speaker, old.content)
)

select distinct source_id, conversation_id
from (
    select source_id, conversation_id from raw_conversations
    union all
    select source_id, conversation_id from rejected_rows
) as old
semi join earlier using (source_id)
semi join (from raw_conversations where source_id = $source_id) using (conversation_id)
anti join unrepeated using (source_id, conversation_id);

delete from raw_messages where (source_id, conversation_id) in (from repeated);
delete from raw_conversations where (source_id, conversation_id) in (from repeated);
delete from rejected_rows where (source_id, conversation_id) in (from repeated);

delete from raw_payments as old
where source_id in (from earlier) and exists (
    from raw_payments as new
    where new.source_id = $source_id
        and (new.conversation_id, new.customer_key, new.paid_at, new.status)
            is not distinct from (old.conversation_id, old.customer_key, old.paid_at, old.status)
);

delete from raw_profiles as old
where source_id in (from earlier) and exists (
    from raw_profiles as new
    where new.source_id = $source_id
        and (new.conversation_id, new.customer_key) is not distinct from (old.conversation_id, old.customer_key)
);

update sources set is_history = false, is_kept = false, is_active = false
where source_id in (from earlier) and source_id not in (
    select source_id from raw_conversations
    union all
    select source_id from rejected_rows where conversation_id is not null
    union all
    select source_id from raw_payments
    union all
    select source_id from raw_profiles
);
