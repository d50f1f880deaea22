-- Input: the two incoming_ tables. Converts their values, and lists in bad_rows those that cannot be.

update incoming_conversations set paid_at = iso from spellings where written = paid_at;

create or replace temp table staged_messages as
with converted as (
    select
        *,
        lower(clean(role)) as plain_role,
        case
            when list_contains($customer_roles, plain_role) then 'customer'
            when list_contains($agent_roles, plain_role) then 'agent'
            when list_contains($other_roles, plain_role) then 'other'
        end as side,
        coalesce(iso, timestamp) as time_text,
        -- A message timed to the minute may have come at its very end, after a payment in that minute.
        time_of(time_text) + if(lacks_seconds(time_text), interval '59.999999 seconds', interval 0 seconds) as sent_at
    from incoming_messages
    left join spellings on written = timestamp
)

select
    row_id,
    line,
    message_number,
    copy_number,
    conversation_id,
    try_cast(sort_key as double) as sort_key,
    case
        when side = 'other' then null
        when ascii(content) between 33 and 126 then side
        when regexp_matches(content, '[^\s\pZ\x{200B}\x{FEFF}]') then side
    end as speaker,
    sent_at,
    is_zoned(time_text) as is_zoned,
    content,
    is_answer,
    if(side = 'other', plain_role, null) as other_role,
    if(side = 'other', list_contains($model_steps, plain_role), false) as is_model_step,
    case
        when conversation_id is null then {'reason': 'no conversation id', 'value': null}
        when strlen(content) > $longest_message and length(content) > $longest_message
            then {'reason': 'a message past the length limit', 'value': null}
        when plain_role is null and side is null then {'reason': 'no role', 'value': null}
        when side is null then {'reason': 'unknown role', 'value': role}
        when timestamp is not null and sent_at is null then {'reason': 'unreadable time', 'value': timestamp}
        when sort_key is not null and try_cast(sort_key as double) is null
            then {'reason': 'the order is not a number', 'value': sort_key}
    end as problem
from converted;

create or replace temp table bad_rows as
with problems as (
    select row_id, line, conversation_id, problem.reason, problem.value, 2 as rank
    from staged_messages
    where problem is not null

    union all
    -- A message without a time among timed ones could fall on either side of the cut.
    select row_id, line, conversation_id, 'no time, though other messages have one', null, 3
    from staged_messages
    where speaker is not null and sent_at is null and (select count(sent_at) > 0 from staged_messages)

    union all
    select
        row_id,
        line,
        conversation_id,
        case
            when greatest(length(conversation_id), length(customer_id)) > $longest_id then 'an id past the length limit'
            when length(profile) > $longest_profile and length(json(profile)) > $longest_profile
                then 'a profile past the length limit'
            when problem is not null then problem
            when conversation_id is null then 'no conversation id'
            when is_rounded(conversation_id) or is_rounded(customer_id) then 'a spreadsheet has rounded this id'
            when paid is not null and truth_of(paid) is null then '"paid" is neither true nor false'
            when paid_at is not null and $reads_payment_times and time_of(paid_at) is null then 'unreadable payment time'
            when paid_at is not null and not truth_of(paid) then '"paid" is false, but there is a payment time'
        end as reason,
        case reason when '"paid" is neither true nor false' then paid when 'unreadable payment time' then paid_at end,
        1
    from incoming_conversations
    where reason is not null
)

select
    row_id,
    line,
    min(conversation_id) as conversation_id,
    null::varchar as customer_id,
    arg_min(reason, rank) as reason,
    arg_min_null(value, rank) as value
from problems
group by row_id, line;

create or replace temp table odd_times as
select line, problem.value as written from staged_messages where problem.reason = 'unreadable time'
union all
select line, value from bad_rows where reason = 'unreadable payment time';
