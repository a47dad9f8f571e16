use auth_domain::email::Email;
use auth_domain::entity::audit::EventType;
use auth_domain::entity::environment::Placement;
use auth_domain::entity::member::{Member, MemberRole};
use auth_domain::id::{Id, MemberId};
use auth_domain::input::Empty;
use auth_domain::json::Json;
use auth_domain::{Code, Error, Result, TextEnum, input_object};
use auth_store::{Conn, Tx, environments, members, users};

use super::reply::{Created, Deleted, Done};
use super::write::{Operation, Write};
use super::{Lookup, Target};
use crate::audit::{Author, Event};
use crate::paging::{Listing, Paging};

input_object! {
    pub struct NewMember {
        email: Email,
        /// An `owner` can change everything; a `viewer` can only look.
        role: MemberRole,
    }
}

input_object! {
    pub struct MemberChanges {
        role: Option<MemberRole>,
    }
}

fn event(kind: EventType, member: &Member) -> Event {
    Event::on(kind, member.id).email(&member.email).detail("role", member.role.as_str())
}

pub(crate) async fn add(tx: &mut Tx, author: &Author<'_>, NewMember { email, role }: NewMember) -> Result<Member> {
    let member =
        Member { id: author.app.new_id(), workspace_id: author.workspace, email, role, created_at: author.app.now() };
    if !tx.try_insert(&member).await? {
        return Err(Code::AlreadyExists.saying("This address is already a member."));
    }
    author.record(tx, event(EventType::MemberCreated, &member)).await?;
    Ok(member)
}

/// An owner can make any key, so a key that makes an owner must be the equal of any key.
fn permit_change(at: &Target<'_>) -> Result<()> {
    at.caller.check_unconfined()?;
    at.caller
        .expires_at
        .map_or(Ok(()), |_| Err(Code::Forbidden.saying("Only a key without an expiry may change the members.")))
}

async fn find(at: &Target<'_>, conn: &mut Conn) -> Result<Member> {
    members::find(conn, at.caller.workspace, at.id("member")?).await?.ok_or_else(|| Error::not_found("member"))
}

/// Locks the whole Workspace's members, or two owners could each remove the other.
async fn lock(at: &Target<'_>, tx: &mut Tx) -> Result<Member> {
    tx.lock(at.caller.workspace.as_bytes());
    find(at, tx).await
}

async fn check_not_last_owner(tx: &mut Tx, member: &Member) -> Result<()> {
    if member.role == MemberRole::Owner && !members::has_another_owner(tx, member).await? {
        return Err(Code::InvalidRequest.saying("This is the Workspace's last owner. Add another owner first."));
    }
    Ok(())
}

/// If the address is added again, its old sessions and passkeys must not come back with it.
async fn forget_if_no_member(tx: &mut Tx, email: &Email) -> Result<()> {
    if let Some(pool) = environments::id_at(tx, Placement::Console).await?
        && let Some(user) = users::lock_by_email(tx, pool, email).await?
        && !members::exists(tx, email).await?
    {
        users::delete(tx, user.id).await?;
    }
    Ok(())
}

pub struct ListMembers;

impl Lookup for ListMembers {
    type Query = Paging;
    type Reply = Listing<Member>;

    async fn run(at: &Target<'_>, paging: Paging) -> Result<Self::Reply> {
        at.caller.check_unconfined()?;
        Ok(paging
            .listing(members::list(&mut at.read(), at.caller.workspace, paging.page::<MemberId>()?).await?, |member| {
                member.id
            }))
    }
}

pub struct GetMember;

impl Lookup for GetMember {
    type Query = Empty;
    type Reply = Member;

    async fn run(at: &Target<'_>, _: Empty) -> Result<Member> {
        at.caller.check_unconfined()?;
        find(at, &mut at.read()).await
    }
}

pub struct CreateMember;

impl Operation for CreateMember {
    type Body = NewMember;
    type Reply = Created<Member>;

    async fn permit(at: &Target<'_>, _: &Json) -> Result<()> {
        permit_change(at)
    }

    async fn run(at: &Target<'_>, write: &mut Write, body: NewMember) -> Result<Self::Reply> {
        add(&mut write.tx, &at.author(), body).await.map(|member| Created::new(member.id, member))
    }
}

pub struct UpdateMember;

impl Operation for UpdateMember {
    type Body = MemberChanges;
    type Reply = Done<Member>;

    async fn permit(at: &Target<'_>, _: &Json) -> Result<()> {
        permit_change(at)
    }

    async fn run(at: &Target<'_>, write: &mut Write, body: MemberChanges) -> Result<Self::Reply> {
        let mut member = lock(at, &mut write.tx).await?;
        if let Some(role) = body.role.filter(|&role| role != member.role) {
            check_not_last_owner(&mut write.tx, &member).await?;
            members::set_role(&mut write.tx, member.id, role).await?;
            member.role = role;
        }
        at.author().record(&mut write.tx, event(EventType::MemberUpdated, &member)).await?;
        Ok(Done(member))
    }
}

pub struct DeleteMember;

impl Operation for DeleteMember {
    type Body = Empty;
    type Reply = Deleted;

    async fn permit(at: &Target<'_>, _: &Json) -> Result<()> {
        permit_change(at)
    }

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Deleted> {
        let member = lock(at, &mut write.tx).await?;
        check_not_last_owner(&mut write.tx, &member).await?;
        members::delete(&mut write.tx, member.id).await?;
        forget_if_no_member(&mut write.tx, &member.email).await?;
        at.author().record(&mut write.tx, event(EventType::MemberDeleted, &member)).await?;
        Ok(Deleted)
    }
}
