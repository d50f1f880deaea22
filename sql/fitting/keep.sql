-- Records that a fit is in use, and drops the text of those that no night or swap can need again.

update fits set is_frozen = false where $is_frozen and fit_id <> $fit_id;

insert into fits values ($fit_id, $recipe, $is_frozen)
on conflict do update set is_frozen = fits.is_frozen or excluded.is_frozen;

delete from fits
where not is_frozen and fit_id <> $fit_id and fit_id is distinct from (
    select arg_max(provenance ->> '$.fit.fit_id', started_at)
    from runs
    where kind in ('audit', 'nightly') and status = 'finished'
);

delete from fit_conversations where fit_id not in (select fit_id from fits);
