-- Removes the sources that no command needs any more. Their files are the user's, and stay.

create or replace temp table dropped as
select source_id from sources where not is_active and not is_kept and not is_derived;

delete from raw_conversations where source_id in (from dropped);
delete from raw_messages where source_id in (from dropped);
delete from raw_payments where source_id in (from dropped);
delete from raw_profiles where source_id in (from dropped);
delete from rejected_rows where source_id in (from dropped);
delete from sources where source_id in (from dropped);
