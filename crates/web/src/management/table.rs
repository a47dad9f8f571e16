//! The Management API's routes.

use auth_domain::Code::AlreadyExists;
use auth_service::management::{
    api_keys, audit_events, client_secrets, clients, environments, requests, signing_keys, user_access, users,
    workspace,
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
    [workspace(), api_keys(), environments(), clients(), users(), signing_keys(), support()]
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
