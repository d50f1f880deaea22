-- One row: a customer turn to probe. A spot probe past the last customer turn is an exit.
-- With $is_stratified, a position probe also stands for itself as a spot probe, and the draw is from the other turns.

with by_position as (
    select conversation_id, (position * customer_turns + 99) // 100 as customer_turn, list(position order by position) as positions
    from sampled, unnest($positions::integer[]) as wanted(position)
    where not is_short and customer_turn > 1
    group by conversation_id, customer_turn
),

-- The k-th agent turn that follows a customer turn is answered by customer turn k + 1.
answerable as (select conversation_id, unnest(range(2, answerable_turns + 2)) as customer_turn from sampled),

drawable as (from answerable anti join (from by_position where $is_stratified) using (conversation_id, customer_turn)),

by_spot as (
    select conversation_id, customer_turn, count(*) over own / least(count(*) over own, $spot) as spot_weight
    from drawable
    window own as (partition by conversation_id)
    qualify $spot >= row_number() over (
        own order by md5(concat_ws(':', 'spot', $seed, conversation_id, customer_turn))
    )
)

select
    conversation_id,
    customer_turn,
    coalesce(positions, []) as positions,
    coalesce(spot_weight, if($is_stratified and $spot > 0, 1, 0)) as spot_weight
from by_position
full join by_spot using (conversation_id, customer_turn)
order by conversation_id, customer_turn;
