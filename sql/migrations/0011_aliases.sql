-- A chat that is exported as a file is named after a person. The store keeps that id, by which payments join and
-- draws are seeded. Reports, snapshots and transcripts show its alias.
create table aliases (conversation_id varchar primary key, alias varchar not null);

-- Set where the file is one chat, whose id is the file's name.
alter table sources add column chat_name varchar;

-- Keyed, so that nobody can find the name by trying names.
create macro alias_of(id) as 'chat-' || left(sha256((select value from facts where name = 'secret_hash') || id), 12);

-- Earlier releases did not record which files those are. A run's result still lists files that have left the store.
create temp table named_files as
select distinct
    path,
    coalesce(
        nullif(regexp_extract(path, '([^/\\]+)[/\\]_chat\.\w+(\.gz)?$', 1), ''),
        regexp_extract(path, '([^/\\]+?)\.\w+(\.gz)?$', 1)
    ) as chat_name
from (select path from sources union all select unnest(result ->> '$.sources[*].path') from runs)
where not regexp_matches(path, '(?i)\.(\w*json\w*|parquet)(\.gz)?$');

insert into aliases
select distinct conversation_id, alias_of(conversation_id)
from (select conversation_id from raw_conversations union select conversation_id from run_conversations)
where conversation_id in (select chat_name from named_files)
    or regexp_matches(conversation_id, '(?i)\.jsonl?(\.gz)? \d+$');

-- They are read again, which also learns the name that the customer writes under.
update sources set chat_name = named_files.chat_name, reader_version = 0
from named_files
where sources.path = named_files.path and kind = 'logs' and (
    named_files.chat_name in (select conversation_id from aliases)
    or (sources.path ilike '%.txt' and source_id not in (select source_id from raw_conversations))
);

drop table named_files;
