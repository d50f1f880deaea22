-- One row: a conversation of the run, and the folds that hold it or its customer.
-- A frozen fit can be older than the profile that tied a conversation to its customer, so today's keys count too.

with fitted as (
    select fit.conversation_id, fold, unnest([fit.customer_key, today.customer_key]) as customer_key
    from fit_folds as fit
    left join conversations as today using (conversation_id)
),

audited as (select conversation_id, customer_key from run_conversations where run_id = $run_id),

own as (
    select conversation_id, fold from audited join fitted using (conversation_id)
    union
    select audited.conversation_id, fold from audited join fitted using (customer_key)
)

select conversation_id, list(fold) as folds from own group by all;
