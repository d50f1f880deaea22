-- One row: figures that would show a misread export. Those on the text are of the latest conversations.

with active as (from sources where is_active and kind = 'logs'),

latest as materialized (
    select conversation_id, is_buyer = false and exclusion is null as is_non_buyer
    from conversations
    order by started_at desc nulls last, conversation_id
    limit 1000
),

said as materialized (
    select conversation_id, is_non_buyer, speaker, content[:2000] as text
    from raw_messages
    join latest using (conversation_id)
    semi join active using (source_id)
    where speaker is not null
),

sides as (
    select
        count(*) as messages,
        avg(regexp_matches(text, '^\s*(\[\s*)?\{\s*\\?["'']|^\s*\[\s*["''\[]|</[a-zA-Z][\w:]*>|<br ?/?>|\[object Object\]')::integer) as markup,
        avg(regexp_matches(text, '[ÃÐ][\x{80}-\x{bf}]|â€|ã[\x{81}ƒ‚]|[äåæç][\x{80}-\x{bf}]{2}|[縺繧]|\x{FFFD}|^[\d\s]*\?{4}')::integer) as garbled
    from said
    group by speaker
),

non_buyers as (
    select bool_or(speaker = 'customer' and regexp_matches(
        lower(text),
        '\bi(''ve|’ve| have)( just| already| now)? (paid|ordered|purchased|placed (the|my|an) order)\b'
        '|\b(just|already) (paid|ordered|purchased|bought it)\b|^(ok(ay)?,? |done,? )?(i )?paid\b'
        '|\bpayment (is |was |has been )?(done|sent|made|complete|completed|went through)\b'
        '|(支払|振り?込|購入|注文|入金|決済)(い|み)?(を|が)?(し|いたし|完了し)?ました|已经?(付款|支付|下单|转账)|(付款|下单|付好|付过|转账)了'
        '|habe (\S+ )?(bezahlt|bestellt)|ya (pagué|he pagado)|j[''’]ai (déjà )?payé'
    )) as says_paid
    from said
    where is_non_buyer
    group by conversation_id
),

counted as (from conversations where exclusion is distinct from 'test_customer'),

-- An API's page holds a round number of messages, and every longer chat comes out at just that length.
longest as (
    select
        page_length,
        count(*) as chats,
        count(*) filter (messages_read = page_length) as full_pages,
        count(*) filter (messages_read between page_length - 2 and page_length - 1) as nearly_full
    from counted, (select max(messages_read) as page_length from counted)
    where page_length in (20, 25, 30, 40) or page_length % 50 = 0 and page_length > 0
    group by all
)

select
    'logs' as id,
    coalesce((select max(markup) from sides), 0) as markup_share,
    coalesce((select max(garbled) from sides), 0) as garbled_share,
    coalesce((select sum(dropped_share * rows_read) / nullif(sum(rows_read), 0) from active), 0) as dropped_share,
    coalesce((select if(sum(messages) >= 4, max(messages) / sum(messages), 0) from sides), 0) as one_side_share,
    coalesce((select max(chats) from (select count(customer_key) as chats from counted group by customer_key)), 0) as most_chats,
    (select count(*) from counted) as chats,
    (select max(page_length) from longest) as page_length,
    coalesce((select max(full_pages / chats) from longest where full_pages >= 3 and full_pages > 3 * nearly_full), 0) as page_share,
    (select count(*) from counted where exclusion = 'service_chat') as service_chats,
    (select count(*) from counted where exclusion is null and is_buyer) as buyers,
    coalesce((select avg(says_paid::integer) from non_buyers), 0) as says_paid_share;
