create or replace temp macro as_estimate(figure) as figure::struct(estimate double, low double, high double);
