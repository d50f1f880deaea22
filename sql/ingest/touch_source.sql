-- Notes that a stored file was named again.

-- A new precedence can change what is derived where files overlap, so everything is derived again.
delete from facts
where name = 'truncation_rules'
    and exists (from sources where source_id = $source_id and precedence <> $precedence and kind <> 'payments');

update sources
set
    precedence = $precedence,
    file_stamp = $file_stamp,
    written_at = $written_at
where source_id = $source_id;
