-- One row: a turn that a language model has labelled, with the latest such label. The latest runs come first.

with readers as (
    select run_id, started_at, reading, provenance ->> '$.fit.fit_id' as fit_id, provenance -> section ->> 'model' as model
    from runs, (values ('main', 'perceiver'), ('second', 'second_perceiver')) as sections(reading, section)
    where (provenance -> 'settings' -> section ->> 'kind') = 'llm'
),

probed as (
    select
        started_at, reading, model, conversation_id, customer_key, sample.language, stage,
        labels.simulator is not null as is_simulated,
        prefix::json[] as prefix,
        if(labels.simulator is null, real_text, turns.text) as text
    from labels
    join readers using (run_id, reading)
    join probes using (probe_id)
    join run_conversations as sample using (run_id, conversation_id)
    left join simulated_turns as turns using (run_id, simulator, probe_id)
),

fit_turns as (
    select *, turns::json[] as turn_list, unnest(turns::json[]) as turn, generate_subscripts(turns::json[], 1) as place
    from fit_conversations
    join readers using (fit_id)
    where reading = 'main'
    qualify 1 = row_number() over (partition by fit_id, conversation_id order by started_at desc)
),

-- Speakers alternate, so the turn at a place, counted from 1, is its speaker's turn number (place + 1) // 2.
fitted as (
    select
        started_at, reading, model, conversation_id, customer_key, language,
        (stages::varchar[])[(place + 1) // 2] as stage,
        false as is_simulated,
        turn_list[:place - 1] as prefix,
        turn ->> 'text' as text
    from fit_turns
    where (turn ->> 'speaker') = 'customer'
)

select model, conversation_id, customer_key, language, stage, is_simulated, to_json(prefix) as prefix, text
from (from probed union all by name from fitted) as labelled
where stage is not null and text is not null and ($languages::varchar[] is null or language in $languages::varchar[])
qualify 1 = row_number() over (
    partition by conversation_id, len(labelled.prefix), text, is_simulated order by started_at desc, reading, stage
)
order by started_at desc, md5(concat_ws(':', conversation_id, len(labelled.prefix), text)), is_simulated
limit $most;
