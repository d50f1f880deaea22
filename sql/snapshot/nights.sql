-- One row: a simulator on one night.

select
    'all' as part,
    run_id,
    simulator,
    series_id,
    window_start,
    window_end,
    verdict,
    as_estimate(marginal_bias) as marginal_bias,
    as_estimate(delta) as delta,
    is_drifting
from nights;
