-- One row: one of the first log rows that were set aside.

select coalesce(alias_of(chat_name), path) as path, line, reason
from rejected_rows
join sources using (source_id)
where is_active
order by sources.path, line
limit 50;
