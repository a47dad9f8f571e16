//! The Management API's routes.

use auth_domain::Code::AlreadyExists;
use auth_service::management::{
    api_keys, audit_events, client_secrets, clients, environments, members, providers, requests, signing_keys,
    user_access, user_import, users, webhooks, workspace,
};
use hyper::Method;

use super::{read, write};
use crate::routes::Route;

const POST: Method = Method::POST;
const PATCH: Method = Method::PATCH;
const DELETE: Method = Method::DELETE;

macro_rules! at {
    ($($part:literal),*) => { concat!("/management/v1" $(, $part)*) };
}

macro_rules! in_environment {
    ($($part:literal),*) => { at!("/environments/{environment_id}" $(, $part)*) };
}

pub(crate) fn routes() -> Vec<Route> {
    [
        workspace(),
        members(),
        api_keys(),
        environments(),
        clients(),
        users(),
        providers(),
        webhooks(),
        signing_keys(),
        support(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn workspace() -> Vec<Route> {
    let (tag, one) = ("Workspace", at!("/workspace"));
    vec![
        read::<workspace::GetWorkspace>(one, tag, "Get the Workspace"),
        write::<workspace::UpdateWorkspace>(PATCH, one, tag, "Change the Workspace"),
    ]
}

fn api_keys() -> Vec<Route> {
    let (tag, all, one) = ("API keys", at!("/api-keys"), at!("/api-keys/{key_id}"));
    vec![
        read::<api_keys::ListApiKeys>(all, tag, "List API keys"),
        write::<api_keys::CreateApiKey>(POST, all, tag, "Create an API key")
            .described("No key can make a stronger, wider or longer-lived one."),
        read::<api_keys::GetApiKey>(one, tag, "Get an API key"),
        write::<api_keys::UpdateApiKey>(PATCH, one, tag, "Rename an API key"),
        write::<api_keys::DeleteApiKey>(DELETE, one, tag, "Delete an API key"),
    ]
}

fn environments() -> Vec<Route> {
    let (tag, all, one) = ("Environments", at!("/environments"), in_environment!());
    vec![
        read::<environments::ListEnvironments>(all, tag, "List Environments"),
        write::<environments::CreateEnvironment>(POST, all, tag, "Create an Environment")
            .may_fail_with(&[AlreadyExists]),
        read::<environments::GetEnvironment>(one, tag, "Get an Environment"),
        write::<environments::UpdateEnvironment>(PATCH, one, tag, "Change an Environment")
            .may_fail_with(&[AlreadyExists]),
        write::<environments::DeleteEnvironment>(DELETE, one, tag, "Delete an Environment")
            .described("Its users, Clients, signing keys and confined API keys go with it. It cannot be undone."),
    ]
}

fn clients() -> Vec<Route> {
    let (tag, all, one) = ("Clients", in_environment!("/clients"), in_environment!("/clients/{client_id}"));
    let (secrets, secret) =
        (in_environment!("/clients/{client_id}/secrets"), in_environment!("/clients/{client_id}/secrets/{secret_id}"));
    vec![
        read::<clients::ListClients>(all, tag, "List Clients"),
        write::<clients::CreateClient>(POST, all, tag, "Create a Client"),
        read::<clients::GetClient>(one, tag, "Get a Client"),
        write::<clients::UpdateClient>(PATCH, one, tag, "Change a Client"),
        write::<clients::DeleteClient>(DELETE, one, tag, "Delete a Client"),
        read::<client_secrets::ListClientSecrets>(secrets, tag, "List a Client's secrets"),
        write::<client_secrets::CreateClientSecret>(POST, secrets, tag, "Add a secret")
            .described("Two can be live: add one, deploy it, then delete the old one.")
            .may_fail_with(&[AlreadyExists]),
        read::<client_secrets::GetClientSecret>(secret, tag, "Get a secret's record"),
        write::<client_secrets::DeleteClientSecret>(DELETE, secret, tag, "Delete a secret"),
    ]
}

fn users() -> Vec<Route> {
    let (tag, all, one) = ("Users", in_environment!("/users"), in_environment!("/users/{user_id}"));
    vec![
        read::<users::ListUsers>(all, tag, "List users"),
        write::<users::CreateUser>(POST, all, tag, "Create a user").may_fail_with(&[AlreadyExists]),
        write::<user_import::ImportUsers>(POST, in_environment!("/users/import"), tag, "Import users")
            .described("Each row succeeds or fails by itself. A user who is already there is left as they are, so a repeat changes nothing."),
        read::<users::GetUser>(one, tag, "Get a user"),
        write::<users::UpdateUser>(PATCH, one, tag, "Change a user").may_fail_with(&[AlreadyExists]),
        write::<users::DeleteUser>(DELETE, one, tag, "Delete a user"),
        read::<user_access::ListSessions>(in_environment!("/users/{user_id}/sessions"), tag, "List a user's sessions"),
        write::<user_access::DeleteSession>(
            DELETE,
            in_environment!("/users/{user_id}/sessions/{session_id}"),
            tag,
            "End a session",
        )
        .described("All of its grants end too, also those with offline_access."),
        read::<user_access::ListGrants>(in_environment!("/users/{user_id}/grants"), tag, "List a user's grants"),
        write::<user_access::DeleteGrant>(
            DELETE,
            in_environment!("/users/{user_id}/grants/{grant_id}"),
            tag,
            "Revoke a grant",
        ),
        read::<user_access::ListPasskeys>(in_environment!("/users/{user_id}/passkeys"), tag, "List a user's passkeys"),
        write::<user_access::DeletePasskey>(
            DELETE,
            in_environment!("/users/{user_id}/passkeys/{passkey_id}"),
            tag,
            "Delete a passkey",
        ),
        read::<user_access::ListIdentities>(in_environment!("/users/{user_id}/identities"), tag, "List a user's upstream identities"),
        write::<user_access::DeleteIdentity>(DELETE, in_environment!("/users/{user_id}/identities/{identity_id}"), tag, "Unlink an upstream identity"),
    ]
}

fn members() -> Vec<Route> {
    let (tag, all, one) = ("Members", at!("/members"), at!("/members/{member_id}"));
    vec![
        read::<members::ListMembers>(all, tag, "List the console's members"),
        write::<members::CreateMember>(POST, all, tag, "Add a member")
            .described("Only an unconfined key without an expiry may change the members.")
            .may_fail_with(&[AlreadyExists]),
        read::<members::GetMember>(one, tag, "Get a member"),
        write::<members::UpdateMember>(PATCH, one, tag, "Change a member's role"),
        write::<members::DeleteMember>(DELETE, one, tag, "Remove a member")
            .described("The last owner cannot be removed."),
    ]
}

fn providers() -> Vec<Route> {
    let (tag, all, one) =
        ("Upstream providers", in_environment!("/providers"), in_environment!("/providers/{provider_id}"));
    vec![
        read::<providers::ListProviders>(all, tag, "List upstream providers"),
        write::<providers::CreateProvider>(POST, all, tag, "Add an upstream provider")
            .described("Register the answer's redirect_uri with the provider."),
        read::<providers::GetProvider>(one, tag, "Get an upstream provider"),
        write::<providers::UpdateProvider>(PATCH, one, tag, "Change an upstream provider"),
        write::<providers::DeleteProvider>(DELETE, one, tag, "Delete an upstream provider")
            .described("Its users stay, and can sign in with an email code."),
    ]
}

fn webhooks() -> Vec<Route> {
    let (tag, all, one) = ("Webhooks", in_environment!("/webhooks"), in_environment!("/webhooks/{webhook_id}"));
    vec![
        read::<webhooks::ListWebhooks>(all, tag, "List webhooks"),
        write::<webhooks::CreateWebhook>(POST, all, tag, "Create a webhook")
            .described("Deliveries are signed as Standard Webhooks specifies."),
        read::<webhooks::GetWebhook>(one, tag, "Get a webhook"),
        write::<webhooks::UpdateWebhook>(PATCH, one, tag, "Change a webhook"),
        write::<webhooks::DeleteWebhook>(DELETE, one, tag, "Delete a webhook"),
        read::<webhooks::ListDeliveries>(
            in_environment!("/webhooks/{webhook_id}/deliveries"),
            tag,
            "List a webhook's deliveries",
        )
        .described("Newest first, for 30 days."),
        read::<webhooks::GetDelivery>(
            in_environment!("/webhooks/{webhook_id}/deliveries/{delivery_id}"),
            tag,
            "Get a delivery",
        ),
        write::<webhooks::RedeliverDelivery>(
            POST,
            in_environment!("/webhooks/{webhook_id}/deliveries/{delivery_id}/redeliver"),
            tag,
            "Send a delivery again",
        )
        .described("It keeps its webhook-id."),
    ]
}

fn signing_keys() -> Vec<Route> {
    let tag = "Signing keys";
    vec![
        read::<signing_keys::ListSigningKeys>(in_environment!("/signing-keys"), tag, "List signing keys"),
        write::<signing_keys::RotateSigningKeys>(POST, in_environment!("/signing-keys/rotate"), tag, "Rotate the signing keys")
            .described("The next keys, already published, begin to sign and are returned. The last stay published until their tokens expire."),
        read::<signing_keys::GetSigningKey>(in_environment!("/signing-keys/{key_id}"), tag, "Get a signing key"),
        write::<signing_keys::RevokeSigningKey>(POST, in_environment!("/signing-keys/{key_id}/revoke"), tag, "Revoke a signing key")
            .described("It leaves the key set at once, and its tokens are refused. If it was active, the next key takes over."),
    ]
}

fn support() -> Vec<Route> {
    let tag = "Audit and support";
    vec![
        read::<audit_events::ListAuditEvents>(at!("/audit-events"), tag, "List audit events").described("Newest first."),
        read::<audit_events::GetAuditEvent>(at!("/audit-events/{event_id}"), tag, "Get an audit event"),
        read::<requests::GetRequest>(at!("/requests/{request_id}"), tag, "Find out why a request failed")
            .described("Covers every surface. A failure appears within 2 seconds; the last 10,000 of each Environment are kept for 7 days."),
    ]
}
