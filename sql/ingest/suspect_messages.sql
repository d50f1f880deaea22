-- One row: a staged message that may need mending. Most messages are spared the pattern, which is slow.

select message_number, content
from staged_messages
where speaker is not null and if(
    strlen(content) > length(content) or contains(content, '<') or contains(content, '&') or contains(content, chr(10)),
    regexp_matches(content, $pattern),
    false
)
