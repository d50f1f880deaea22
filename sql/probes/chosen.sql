-- One row: a customer turn to probe. A spot probe past the last customer turn is an exit.
-- With $is_stratified, a position probe also stands for itself as a spot probe, and the draw is from the other turns.
-- Those then have one chance in every conversation, since unequal weights waste calls.

with by_position as (
    select conversation_id, (position * customer_turns + 99) // 100 as customer_turn, list(position order by position) as positions
    from sampled, unnest($positions::integer[]) as wanted(position)
    where not is_short and customer_turn > 1
    group by conversation_id, customer_turn
),

-- The k-th agent turn that follows a customer turn is answered by customer turn k + 1.
answerable as (
    select conversation_id, usual_unpositioned_turns, unnest(range(2, answerable_turns + 2)) as customer_turn
    from sampled
    where $spot > 0
),

drawable as (from answerable anti join (from by_position where $is_stratified) using (conversation_id, customer_turn)),

by_spot as (
    select
        conversation_id,
        customer_turn,
        -- No conversation gets more than five times its part.
        greatest($spot, if($is_stratified, greatest(usual_unpositioned_turns, turns / 5), turns)) / $spot as spot_weight
    from (select *, count(*) over (partition by conversation_id) as turns from drawable)
    -- A fraction of a probe is rounded up or down by lot.
    qualify row_number() over (
        partition by conversation_id order by md5(concat_ws(':', 'spot', $seed, conversation_id, customer_turn))
    ) <= round(turns / spot_weight, 9) + md5_number_lower(concat_ws(':', 'round', $seed, conversation_id)) / 2 ** 64
)

select
    conversation_id,
    customer_turn,
    coalesce(positions, []) as positions,
    coalesce(spot_weight, if($is_stratified and $spot > 0, 1, 0)) as spot_weight
from by_position
full join by_spot using (conversation_id, customer_turn)
order by conversation_id, customer_turn;
