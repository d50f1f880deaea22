-- One row: what some of the active payment rows were taken for, and how many they are.

select status, count(*) from raw_payments semi join (from sources where is_active) using (source_id) group by all order by 2 desc, 1;
