-- Input: staged_messages, incoming_conversations and bad_rows. Returns what the source's row records.

-- Forgotten customers' rows never reach the file.
create or replace temp table barred as
select conversation_id
from (select conversation_id, customer_id from incoming_conversations union all select conversation_id, customer_id from bad_rows)
where (select count(*) > 0 from forgotten) and is_forgotten(conversation_id, customer_id);

create or replace temp table barred_rows as
select row_id from staged_messages semi join barred using (conversation_id)
union
select row_id from incoming_conversations semi join barred using (conversation_id)
union
select row_id from bad_rows semi join barred using (conversation_id);

delete from bad_rows where row_id in (from barred_rows);
delete from staged_messages where row_id in (from barred_rows);
delete from incoming_conversations where row_id in (from barred_rows);

insert into rejected_rows
select
    $source_id,
    bad_rows.line,
    bad_rows.conversation_id,
    reason,
    greatest(count(message_number), 1),
    coalesce(min(customer_key), min(customer_key_of(bad_rows.customer_id)))
from bad_rows
left join (
    select conversation_id, min(customer_key_of(customer_id)) as customer_key
    from incoming_conversations
    semi join bad_rows using (conversation_id)
    group by all
) using (conversation_id)
left join staged_messages using (row_id)
group by row_id, bad_rows.line, bad_rows.conversation_id, reason;

delete from staged_messages where row_id in (select row_id from bad_rows);

-- In a file that lists the newest first, so are messages with equal times. An exchange's two keep their order.
update staged_messages
set message_number = 2 * is_answer::integer - message_number
where (
    select avg((first_at > last_at)::integer) filter (first_at <> last_at) >= 0.9
    from (
        select arg_min(sent_at, message_number) as first_at, arg_max(sent_at, message_number) as last_at
        from staged_messages
        where row_id <= 5000
        group by conversation_id, copy_number
    )
);

-- In a table, a row that repeats another's time or order, speaker and text is an export's duplicate.
create or replace temp table repeats as
select unnest(list_sort(list(message_number))[2:]) as message_number
from staged_messages
where copy_number = 0 and (sent_at is not null or sort_key is not null)
group by conversation_id, sent_at, sort_key, speaker, md5_number(content)
having count(*) > 1;

delete from staged_messages where message_number in (from repeats);

-- A system notice with no time of its own takes that of the message before it.
update staged_messages
set sent_at = earlier.sent_at
from (
    select untimed.message_number, max(timed.sent_at) as sent_at
    from staged_messages as untimed
    join staged_messages as timed using (conversation_id, copy_number)
    where untimed.sent_at is null and timed.sent_at is not null and timed.message_number < untimed.message_number
    group by all
) as earlier
where staged_messages.message_number = earlier.message_number;

insert into raw_messages
select $source_id, message_number, copy_number, conversation_id, sort_key, speaker, sent_at, content
from staged_messages;

insert into raw_conversations
with counts as (
    select conversation_id, copy_number, count(*) as message_count from staged_messages group by all
)

select
    $source_id,
    copy_number,
    conversation_id,
    customer_key_of(customer_id),
    nullif(profile, 'null'),
    nullif(attributes, 'null'),
    coalesce(language, $language),
    case
        when paid_at is not null then true
        when paid is not null then truth_of(paid)
        when not $reads_payment_times and (select count(paid_at) > 0 from incoming_conversations) then false
    end,
    if($reads_payment_times, time_of(paid_at), null),
    coalesce(message_count, 0)
from incoming_conversations
left join counts using (conversation_id, copy_number)
where conversation_id is not null and copy_number not in (select row_id from bad_rows);

with zones as (
    select is_zoned from staged_messages
    union all
    select is_zoned(paid_at) from incoming_conversations where $reads_payment_times and time_of(paid_at) is not null
)

select
    (select count(*) from repeats) as repeats,
    (select count(*) from barred_rows) as forgotten,
    -- A time that all of a chat's messages share is the chat's own, and cannot place the cut.
    (select count(sent_at) > 0 from staged_messages) and not (
        select coalesce(count(*) >= 2 and avg(is_at_once::integer) >= 0.9, false)
        from (
            select min(sent_at) = max(sent_at) as is_at_once
            from staged_messages
            where row_id <= 5000
            group by conversation_id
            having count(speaker) >= 6
        )
    ) as is_timed,
    coalesce(bool_or(is_zoned), false) as has_zoned_times,
    coalesce(bool_or(not is_zoned), false) as has_bare_times,
    (
        select coalesce(greatest(
            avg((coalesce(content, '') = '')::integer),
            sum(strlen(content)) filter (speaker is null) / nullif(sum(strlen(content)), 0)
        ), 0)
        from staged_messages
        where not is_model_step and row_id <= 20000
    ) as dropped_share,
    (select min(customer_id) from incoming_conversations) as example_customer_id
from zones;
