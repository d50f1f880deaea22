-- Conversions that the staging files share. They live as long as the cursor.

-- Trimming a set of characters is slow, and most values plainly have none of them at either end.
create or replace temp macro clean(text) as case
    when ascii(text) between 33 and 126 and ascii(right(text, 1)) between 33 and 126 then text
    else nullif(trim(text, e' \t\r\n' || chr(160) || chr(12288)), '')
end;

-- Taken for an id, one of these would make every anonymous visitor the same customer.
create or replace temp macro is_placeholder(text) as strlen(text) <= 9 and list_contains(
    [
        'null', 'none', 'nan', 'nat', 'n/a', '\n', '-', 'undefined', 'unknown', 'anonymous', 'guest',
        '#n/a', '#ref!', '#value!', '#name?'
    ],
    lower(text)
);

create or replace temp macro given(text) as if(is_placeholder(text), null, clean(text));

-- Spreadsheets turn the id 123 into 123.0, and keep leading zeros by writing ="007".
create or replace temp macro id_of(text) as case
    when ends_with(text, '.0') or starts_with(text, '=') then nullif(regexp_replace(text, '^(\d+)\.0$|^="(.*)"$', '\1\2'), '')
    else given(text)
end;

create or replace temp macro looks_like_guest(id) as id in ('0', '-1', '00000000-0000-0000-0000-000000000000');

create or replace temp macro is_rounded(id) as if(contains(id, '+'), regexp_full_match(id, '\d([.,]\d+)?[eE]\+\d+'), false);

-- A spreadsheet's error may hold a digit: #DIV/0! is no zero.
create or replace temp macro is_amount(text) as regexp_matches(text, '\d') and not regexp_matches(text, '^(#|Err:)');

-- E-mail addresses match whatever their letter case, and numbers whatever their leading zeros.
create or replace temp macro customer_key_of(id) as left(
    sha256(
        getvariable('customer_secret')
        || if(contains(id, '@'), lower(clean(id)), regexp_replace(id_of(id), '^0+(\d+)$', '\1'))
    ),
    32
);

create or replace temp macro truth_of(text) as case
    when lower(clean(text)) in ('true', 't', 'yes', 'y', '1', '1.0', 'wahr', 'vrai', 'verdadero', 'verdadeiro', 'vero', 'waar') then true
    when lower(clean(text)) in ('false', 'f', 'no', 'n', '0', '0.0', 'falsch', 'faux', 'falso', 'onwaar') then false
end;

-- MySQL writes a missing time as zeros.
create or replace temp macro given_time(text) as if(starts_with(text, '0000-00-00'), null, given(text));

create or replace temp macro is_zoned(text) as
    if(ends_with(text, 'Z'), true, regexp_matches(text, ':\d\d(\.\d+)?[+-]\d\d(:?\d\d)?$|^\d{9,19}(\.\d+)?$'));

create or replace temp macro lacks_seconds(text) as
    if(text like '____-__-_____:__:%', false, text like '____-__-_____:__%');

-- Only spellings with one meaning: DuckDB's own cast would read 01/02/26 as the year 1.
create or replace temp macro time_of(text) as case
    when text like '20__-__-__T__:__:__Z' then try_cast(text as timestamp) -- the commonest, spared the slower patterns
    when regexp_full_match(text, '[12]\d{3}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?Z') then try_cast(text as timestamp)
    when regexp_full_match(text, '[12]\d{3}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?')
        then make_timestamp(epoch_us(try_cast(if(lacks_seconds(text), text[:16] || ':00' || text[17:], text) as timestamptz)))
    when regexp_full_match(text, '\d{9,10}(\.\d+)?') then make_timestamp(round(text::double * 1e6)::bigint)
    when regexp_full_match(text, '\d{12,13}(\.\d+)?') and text::double < 4e12 and text::double > 4e11
        then make_timestamp(text::double::bigint * 1000)
end;

create or replace temp macro conversation_key_of(id) as left(sha256(getvariable('customer_secret') || ' conversation ' || id), 32);

create or replace temp macro is_forgotten(conversation_id, customer_id) as
    coalesce(conversation_key_of(conversation_id) in (from forgotten) or customer_key_of(customer_id) in (from forgotten), false);
