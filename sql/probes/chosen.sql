-- One row: a customer turn to probe. A spot probe past the last customer turn is an exit.

with by_position as (
    select conversation_id, (position * customer_turns + 99) // 100 as customer_turn, list(position order by position) as positions
    from sampled, unnest($positions::integer[]) as wanted(position)
    where not is_short and customer_turn > 1
    group by conversation_id, customer_turn
),

-- The k-th agent turn that follows a customer turn is answered by customer turn k + 1.
answerable as (
    select conversation_id, answerable_turns, unnest(range(2, answerable_turns + 2)) as customer_turn from sampled
),

by_spot as (
    select conversation_id, customer_turn, answerable_turns / least(answerable_turns, $spot) as spot_weight
    from answerable
    qualify $spot >= row_number() over (
        partition by conversation_id order by md5(concat_ws(':', 'spot', $seed, conversation_id, customer_turn))
    )
)

select conversation_id, customer_turn, coalesce(positions, []) as positions, coalesce(spot_weight, 0) as spot_weight
from by_position
full join by_spot using (conversation_id, customer_turn)
order by conversation_id, customer_turn;
