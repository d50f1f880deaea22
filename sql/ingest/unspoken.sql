-- One row: a reason why some of the staged messages are neither side's words, and how many they are.

select
    'Messages: ' || case
        when other_role is null then 'empty'
        when other_role = 'note' then 'private notes and notices'
        when other_role = 'undelivered' then 'never delivered'
        when other_role = 'abandoned' then 'replaced by an edit or a second try'
        when is_model_step then 'instructions, system lines and the work of tools'
        else 'of a role that is neither side''s'
    end,
    count(*)
from staged_messages
where speaker is null
group by all;
