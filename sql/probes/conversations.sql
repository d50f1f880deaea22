-- One row: a sampled conversation with its kept turns and what is known about it, all still unmasked.

with turns as (
    select kept.conversation_id, turn_number, kept.speaker, string_agg(trim(content, e' \t\r\n'), chr(10) order by position) as text
    from (from kept_messages semi join sampled using (conversation_id)) as kept
    join raw_messages using (source_id, message_number)
    group by all
),

turn_lists as (
    select conversation_id, list({'speaker': speaker, 'text': text} order by turn_number) as turns
    from turns
    group by all
),

active as (select source_id, (precedence, path, written_at, source_id) as rank from sources where is_active),

logged as (
    select
        conversation_id,
        arg_max(profile, (rank, copy_number)) as profile,
        arg_max(attributes, (rank, copy_number)) as attributes,
        arg_max(language, (rank, copy_number)) as language
    from raw_conversations
    join active using (source_id)
    semi join sampled using (conversation_id)
    group by all
),

profiles as (from raw_profiles join active using (source_id)),

of_customer as (
    select customer_key, list(profile order by rank) as profiles from profiles where conversation_id is null group by all
),

of_conversation as (select conversation_id, list(profile order by rank) as profiles from profiles group by all)

select
    conversation_id,
    customer_key,
    is_buyer,
    is_short,
    weight,
    coalesce(turns, []) as turns,
    -- A later profile overrides an earlier one field by field: the more specific comes last.
    list_concat(of_customer.profiles, of_conversation.profiles, [logged.profile]) as profiles,
    attributes,
    language
from sampled
left join turn_lists using (conversation_id)
left join logged using (conversation_id)
left join of_customer using (customer_key)
left join of_conversation using (conversation_id)
order by conversation_id;
