use auth_domain::email::Email;
use auth_domain::entity::user::{Roles, Subject, User};
use auth_domain::id::{EnvironmentId, UserId};
use auth_domain::input::{Empty, Name, Nullable, Text};
use auth_domain::json::JsonObject;
use auth_domain::{Code, Error, Result, assign_given, input_object};
use auth_store::users;
use data_encoding::BASE64URL_NOPAD;

use super::reply::{Created, Deleted, Done};
use super::write::{Operation, Write};
use super::{Lookup, Target};
use crate::paging::{self, Listing, Paging};
use crate::{App, people};

input_object! {
    pub struct UserOptions {
        /// While false, the first code that proves the address removes the user's passkeys, linked
        /// accounts and sign-ins. Default: false.
        email_verified: Option<bool>,
        name: Option<Nullable<Name>>,
        /// Disabling ends the user's sessions and grants.
        disabled: Option<bool>,
        /// The `roles` claim.
        roles: Option<Roles>,
        /// Any JSON object, never put in tokens. Replaced whole.
        metadata: Option<JsonObject>,
    }
}

input_object! {
    pub struct NewUser {
        email: Email,
        /// The `sub` claim: unique in the Environment, and fixed. Default: the user's id.
        subject: Option<Subject>,
        ..options: UserOptions,
    }
}

input_object! {
    pub struct UserChanges {
        /// A new address clears `email_verified`, unless that is given too, and ends open challenges.
        email: Option<Email>,
        ..options: UserOptions,
    }
}

input_object! {
    #[derive(Default)]
    pub struct UserFilter {
        /// Exactly this address.
        email: Option<Email>,
        /// Addresses that start with this, in their order.
        email_prefix: Option<Text<254>>,
        /// Exactly this subject.
        subject: Option<Text<255>>,
        ..paging: Paging,
    }
}

fn apply(user: &mut User, options: UserOptions) {
    assign_given!(options => user; email_verified, name, disabled, roles, metadata);
}

impl NewUser {
    pub(crate) fn into_user(self, app: &App, environment: EnvironmentId) -> User {
        let mut user = User::new(app.new_id(), environment, self.email, app.now());
        assign_given!(self => user; subject);
        apply(&mut user, self.options);
        user
    }
}

pub(super) async fn find(at: &Target<'_>) -> Result<User> {
    users::find(&mut at.read(), at.environment()?, at.id("user")?).await?.ok_or_else(|| Error::not_found("user"))
}

pub(super) async fn lock(at: &Target<'_>, write: &mut Write) -> Result<User> {
    users::lock(&mut write.tx, at.environment()?, at.id("user")?).await?.ok_or_else(|| Error::not_found("user"))
}

pub struct ListUsers;

impl Lookup for ListUsers {
    type Query = UserFilter;
    type Reply = Listing<User>;

    async fn run(at: &Target<'_>, filter: UserFilter) -> Result<Self::Reply> {
        let (conn, environment, paging) = (&mut at.read(), at.environment()?, &filter.paging);
        match (&filter.email, &filter.subject, &filter.email_prefix) {
            (None, None, None) => {
                let batch = users::list(conn, environment, paging.page::<UserId>()?).await?;
                Ok(paging.listing_of_some(batch.users, batch.cut_short, |user| user.id))
            }
            (Some(email), None, None) => {
                Ok(Listing::whole(Vec::from_iter(users::find_by_email(conn, environment, email).await?)))
            }
            (None, Some(subject), None) => {
                Ok(Listing::whole(Vec::from_iter(users::find_by_subject(conn, environment, subject).await?)))
            }
            (None, None, Some(prefix)) => {
                let after = paging.cursor.as_deref().map(address_in_cursor).transpose()?;
                let (prefix, after) = (prefix.trim().to_ascii_lowercase(), after.as_ref().map_or("", Email::as_str));
                let batch =
                    users::list_by_email_prefix(conn, environment, &prefix, after, paging.rows_to_fetch()).await?;
                Ok(paging.listing_of_some(batch.users, batch.cut_short, |user| {
                    BASE64URL_NOPAD.encode(user.email.as_str().as_bytes())
                }))
            }
            _ => Err(Code::InvalidRequest.saying("Give only one of email, email_prefix and subject.")),
        }
    }
}

fn address_in_cursor(cursor: &str) -> Result<Email> {
    let text = BASE64URL_NOPAD.decode(cursor.as_bytes()).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    text.and_then(|text| Email::parse(&text).ok()).ok_or_else(paging::bad_cursor)
}

pub struct GetUser;

impl Lookup for GetUser {
    type Query = Empty;
    type Reply = User;

    async fn run(at: &Target<'_>, _: Empty) -> Result<User> {
        find(at).await
    }
}

pub struct CreateUser;

impl Operation for CreateUser {
    type Body = NewUser;
    type Reply = Created<User>;

    async fn run(at: &Target<'_>, write: &mut Write, body: NewUser) -> Result<Self::Reply> {
        let user = body.into_user(at.app, at.environment()?);
        people::create(&mut write.tx, &at.author(), &user).await?;
        Ok(Created::new(user.id, user))
    }
}

pub struct UpdateUser;

impl Operation for UpdateUser {
    type Body = UserChanges;
    type Reply = Done<User>;

    async fn run(at: &Target<'_>, write: &mut Write, body: UserChanges) -> Result<Self::Reply> {
        let before = lock(at, write).await?;
        let mut after = before.clone();
        assign_given!(body => after; email);
        after.email_verified &= after.email == before.email;
        apply(&mut after, body.options);
        people::update(&mut write.tx, &at.author(), &before, &mut after).await?;
        Ok(Done(after))
    }
}

pub struct DeleteUser;

impl Operation for DeleteUser {
    type Body = Empty;
    type Reply = Deleted;

    async fn run(at: &Target<'_>, write: &mut Write, _: Empty) -> Result<Deleted> {
        let user = lock(at, write).await?;
        people::delete(&mut write.tx, &at.author(), &user).await?;
        Ok(Deleted)
    }
}
