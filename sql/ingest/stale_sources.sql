-- One row: a file that an earlier version of the reader stored, and that stays in use though it is not named.

select kind, path, precedence, mapping_hash, content_hash
from sources
where reader_version < $version
    and if($scope = 'named', is_active, is_kept)
    and (kind, path) not in (select (kind, path) from sources where list_contains($named::integer[], source_id))
order by kind = 'payments', source_id;
