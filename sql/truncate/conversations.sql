-- Refreshes `conversations`. One row: a conversation with its outcome and what is left of it after the cut.
-- Whether it is pending depends on the clock, and is decided in statuses.sql.

insert into conversations by name
with cuts as (
    select conversation_id, count(*) as messages_cut from cut_messages where is_cut group by all
),

kept as (
    select
        conversation_id,
        max(sent_at) as last_kept_at,
        max(turn_number) as turns,
        arg_min(speaker, position) = 'agent' as is_opened_by_agent,
        arg_max(speaker, position) = 'agent' as is_ended_by_agent
    from new_kept_messages
    group by all
)

select
    conversation_id,
    customer_key,
    started_at,
    last_kept_at,
    has_bought as is_buyer,
    cut_at,
    cut_at is not null or marker_position is not null as is_cuttable,
    exclusion,
    messages_read,
    coalesce(cuts.messages_cut, 0) as messages_cut,
    -- Speakers alternate, so the counts follow from who opened.
    coalesce((turns + 1 - is_opened_by_agent::integer) // 2, 0) as customer_turns,
    -- Agent turns that follow a customer turn, less a last one to which the cut hides the answer.
    greatest(
        coalesce(
            (turns - is_opened_by_agent::integer) // 2 - (kept.is_ended_by_agent and cuts.messages_cut is not null)::integer,
            0
        ),
        0
    ) as answerable_turns,
    coalesce(kept.is_ended_by_agent, false) as is_ended_by_agent,
    has_early_payment,
    has_late_payment
from outcomes
left join cuts using (conversation_id)
left join kept using (conversation_id);

insert into unchecked_conversations select conversation_id from changed;

update sources set is_derived = is_active where is_derived <> is_active;
