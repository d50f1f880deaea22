-- One row: a sentence that reading the active files gave, with the count that fills its #; or,
-- with no #, a reason why rows, records or messages were left out.

select sentence, sum(count)::bigint
from (select unnest(map_keys(notes)) as sentence, unnest(map_values(notes)) as count from (
    select notes::map(varchar, bigint) as notes from sources where is_active
))
group by all
order by 2 desc, 1;
