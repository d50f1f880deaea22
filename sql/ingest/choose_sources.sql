-- Marks the sources that this command reads. $scope is described in logs/loading.py.

update sources
set
    is_history = is_history or choice.is_named and $scope = 'gather',
    is_kept = is_history or if(choice.is_named, $scope <> 'named' or choice.was_kept, is_kept and not choice.is_replaced),
    is_active = choice.is_named or if(
        $scope = 'named',
        is_active and not $names_logs and (not choice.is_replaced or choice.is_continued),
        is_kept and (not choice.is_replaced or choice.is_continued)
    )
from (
    select
        source_id,
        list_contains($named::integer[], source_id) as is_named,
        bool_or(is_named) over same_file as is_replaced,
        bool_or(is_kept) over same_file as was_kept,
        -- History read under another mapping may have been misread, so it rests until that mapping returns.
        is_history and bool_or(is_named) over (partition by kind, path, mapping_hash) as is_continued
    from sources
    window same_file as (partition by kind, path)
) as choice
where sources.source_id = choice.source_id;

update sources set is_history = false, is_kept = false, is_active = false
where list_contains($outgrown::integer[], source_id) and not list_contains($named::integer[], source_id);
