-- One row: one of the first log rows that were set aside.

select path, line, reason
from rejected_rows
join sources using (source_id)
where is_active
order by path, line
limit 50;
