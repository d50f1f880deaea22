-- Refreshes `kept_messages`. One row: something the agent or the customer said before the cut.
-- Consecutive messages of one speaker share a turn number.

create or replace temp view cut_messages as
select messages.*, coalesce(sent_at >= cut_at, false) or coalesce(position >= marker_position, false) as is_cut
from messages
join outcomes using (conversation_id);

create or replace temp table new_kept_messages as
with spoken as (
    select
        *,
        speaker is distinct from lag(speaker) over (partition by conversation_id order by position) as starts_turn
    from cut_messages
    where speaker is not null and not is_cut
)

select
    conversation_id,
    position,
    (sum(starts_turn::integer) over (partition by conversation_id order by position rows unbounded preceding))::integer
        as turn_number,
    speaker,
    sent_at,
    source_id,
    message_number
from spoken;

insert into kept_messages from new_kept_messages;
