-- Adds to `sampled` one row for each conversation with no outcome, so that `init` sees its profile fields too.

insert into sampled by name
select *, false as is_short, 1 as weight
from statuses
where is_buyer is null
limit $most;
