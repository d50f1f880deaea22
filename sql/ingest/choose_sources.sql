-- Marks the sources that this command reads. A file's new version takes the place of its old ones.

update sources
set
    is_kept = if(choice.is_named, $adds or choice.was_kept, is_kept and not choice.is_replaced),
    is_active = choice.is_named or not choice.is_replaced and if($adds, is_kept, is_active and not $names_logs)
from (
    select
        source_id,
        list_contains($named::integer[], source_id) as is_named,
        bool_or(is_named) over same_file as is_replaced,
        bool_or(is_kept) over same_file as was_kept
    from sources
    window same_file as (partition by kind, path)
) as choice
where sources.source_id = choice.source_id;
