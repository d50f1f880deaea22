-- One row: an alert.

select 'all' as part, run_id, kind, simulator, message, raised_at, is_delivered from alerts;
