-- One row: a run.

select 'all' as part, run_id, kind, status, started_at, finished_at from runs;
