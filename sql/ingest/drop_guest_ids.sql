-- Takes the ids that all guests share out of incoming_conversations. Returns how many conversations had one.

create or replace temp table guest_ids as
with customers as (select customer_id, count(*) as chats from incoming_conversations group by all)

select customer_id
from customers
where if(
    $guests is not null,
    list_contains(list_transform($guests::varchar[], lambda id: lower(id)), lower(customer_id)),
    looks_like_guest(customer_id) and not (
        -- Where customers are numbered from 0, that one is no busier than the others.
        customer_id = '0'
        and (select count(*) = 2 from customers where customer_id in ('1', '2'))
        and chats <= (select max(chats) from customers where customer_id <> '0')
    )
);

update incoming_conversations set customer_id = null where customer_id in (from guest_ids);
