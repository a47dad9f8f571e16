//! The rules that count in storage, and so hold under races, across nodes and over restarts.

use auth_domain::error::Exceeded;
use auth_domain::id::Id;
use auth_domain::rate_limit::{Limit, Rule};
use auth_domain::{Result, TextEnum};
use auth_store::{Tx, counters};

use crate::Ctx;

pub(crate) struct Counter {
    rule: Rule,
    id: [u8; 16],
    limit: Limit,
}

impl Counter {
    pub fn new(ctx: Ctx<'_>, rule: Rule, subject: &[u8], holder: &[u8]) -> Self {
        let id = ctx.app.keyring.tag(rule.as_str(), &[ctx.tenant.id().as_bytes(), subject, holder]);
        Self { rule, id, limit: ctx.limit(rule) }
    }
}

fn longest(exceeded: Vec<Exceeded>) -> Result<()> {
    exceeded.into_iter().max_by_key(|exceeded| exceeded.retry_after).map_or(Ok(()), |exceeded| Err(exceeded.into()))
}

/// Applies the `ip` rule before the transaction, and turns away by reading alone what is known to be
/// over a limit: a flood of refusals then takes no turn at writing.
pub(crate) async fn admit(ctx: Ctx<'_>, counters: &[Counter]) -> Result<()> {
    let mut exceeded: Vec<Exceeded> =
        ctx.app.admit_stranger(ctx.call).err().and_then(|error| error.limit).into_iter().collect();
    let likely_full = &ctx.app.limits.likely_full;
    if !exceeded.is_empty() || counters.iter().any(|counter| likely_full.contains_key(&counter.id)) {
        for counter in counters {
            if counters::count(&mut ctx.read(), &counter.id, ctx.app.now()).await? >= counter.limit.count.into() {
                exceeded.push(counter.limit.exceeded(counter.rule));
            } else {
                likely_full.remove(&counter.id);
            }
        }
    }
    longest(exceeded)
}

/// Counts the request against every rule, or refuses it and rolls back, so that it counts against none.
/// Others that share a counter wait from here to the commit.
pub(crate) async fn count(ctx: Ctx<'_>, mut tx: Tx, counters: &[Counter]) -> Result<Tx> {
    let now = ctx.app.now();
    let windows: Vec<_> = counters.iter().map(|counter| (counter.id, now + counter.limit.window())).collect();
    let counts = counters::increment(&mut tx, &windows, now).await?;
    let mut exceeded = Vec::new();
    for counter in counters {
        if counts.iter().any(|&(id, count)| id == counter.id && count > counter.limit.count.into()) {
            ctx.app.limits.likely_full.insert(counter.id, ());
            exceeded.push(counter.limit.exceeded(counter.rule));
        }
    }
    match longest(exceeded) {
        Ok(()) => Ok(tx),
        Err(refusal) => tx.rollback().await.and(Err(refusal)),
    }
}
