## The console's frame

console-name = Console
console-open = Open the console
console-skip = Skip to content
console-navigation = Console
console-choose-environment = Environment…
console-workspaces = Your Workspaces
console-no-workspace = You aren’t a member of any Workspace. Ask an owner to add your address.
console-overview = Overview
console-read-only = View only
console-copy = Copy
console-copied = Copied
console-all = All
console-yes = Yes
console-no = No
console-back = Back
console-save = Save changes
console-continue = Continue
console-done = Done.
console-actions = Actions
console-details = Details
console-filter = Filter
console-nothing = Nothing here.
console-no-match = Nothing matches this filter.
console-next-page = Next page
console-show-all = Show all
console-confirm = Do you want to go ahead?
console-confirm-dangerous = Are you sure? This can’t be undone.
console-refused = That didn’t go through.
console-sent-before = This form was already sent with other values, and that may have taken effect. Check before you send it again.
console-secret-title = Copy your secret
console-secret-once = This secret is shown only once. Copy it now and keep it somewhere safe.
console-preview = Preview
console-preview-note = The name and colour change as you type. A new logo appears once it is saved.
console-limits-in-force = Limits in force
console-latest-failures = Latest failed requests
console-history = History
console-request-events = What this request changed
console-failed-with = Failed with { $code }
console-what-to-do = What to do

## First steps

first-title = Get started
first-done = Done
first-client = Create a Client
first-client-text = A Client is your app: its name, and where people return after signing in.
first-connect = Connect your app
first-connect-text = The Client’s page has settings to paste into our SDK or any OpenID Connect library.
first-try = Try a sign-in
first-try-text = Sign in as your users will, with a code by email. It then shows up on this page.
snippet-oidc = Connect any OpenID Connect library
snippet-oidc-lead = Your library discovers everything else from the issuer. Turn on PKCE.
snippet-sdk = Or use the server SDK
snippet-sdk-lead = It keeps tokens on your server, and needs a redirect URI that ends in /auth/callback. Set SESSION_SECRET to 32 or more random characters.
client-try = Try a sign-in
client-try-text = See what your users will see. You end up at { $uri } with a code; your app won’t accept it, since it didn’t start this sign-in.
client-try-open = Open the sign-in page

## Charts

chart-title = Activity
chart-range = Period
chart-range-day = 24 hours
chart-range-fortnight = 14 days
chart-empty = None in this period
chart-other = Other
chart-sign-ins = Sign-ins by method
chart-failures = Failures by code
chart-rate-limited = 429s by rule
chart-mail-delay = Mail by delay
chart-email_code = Email code
chart-passkey = Passkey on one device
chart-synced_passkey = Synced passkey
chart-upstream = Upstream provider
chart-under_1s = Under 1 s
chart-under_5s = 1 to 5 s
chart-under_30s = 5 to 30 s
chart-slower = 30 s or more
chart-failed = Not delivered

## Search

search-label = Request ID, email or any ID
search-submit = Search
search-title = Search results
search-nothing = Nothing found
search-nothing-text = Paste a whole email address, a request ID (req_…) or an object’s ID, such as user_… or client_…. Only this Workspace is searched.
search-no-failure = No failure is on record for this request
search-no-failure-text = It may have succeeded, or belong to another Workspace. A failure appears within 2 seconds and is kept for 7 days, so search again if it has just happened.
search-no-user = No user has this address in any Environment.
search-mail = Mail to this address

## Workspaces and Environments

workspaces-edit = Rename Workspace
environments-list = Environments
environments-list-lead = Each Environment is one issuer, with its own users, Clients and signing keys.
environments-list-empty = No Environments yet. Create one for each stage, such as development and production.
environments-new = Create Environment
environments-new-lead = It gets its own issuer, users, Clients and signing keys.
environments-edit = Settings
environments-edit-lead = Where this Environment lives, and who may sign up.
environments-branding = Branding
environments-branding-lead = How the sign-in pages and mail look to your users.
environments-limits = Rate limits
environments-limits-lead = Write a limit as count/seconds, such as 5/600. It can be tighter than its ceiling, never looser. Leave it empty to use the ceiling.
environments-delete = Delete Environment
environments-delete-lead = Its users, passkeys, sessions, Clients, providers, webhooks and signing keys are all deleted. Its issuer stops answering at once, so nobody can sign in to its apps.
environments-hint-name = Such as Production. Users see it unless Branding gives a display name.
environments-hint-domain = Optional. A host that the operator allows, such as login.example.com. It changes the issuer, so every app must be updated.
environments-hint-signup = With open, a first sign-in creates the user. With closed, only users whom you create or import can sign in.
environments-hint-signup_domains = The only mail domains that may sign up, one per line. Empty allows any.
environments-hint-code_length = Digits in an email code: 6 or 8. A longer code is harder to guess.
environments-hint-passkey_rp_id = The domain that passkeys belong to; by default the issuer’s host. It can’t change once a passkey exists.
environments-hint-apple_app_ids = iOS and macOS apps that may use this domain’s passkeys, one per line, as TEAMID.bundle.id.
environments-hint-android_apps = Android apps that may use this domain’s passkeys: a JSON array of objects with package_name and sha256_cert_fingerprints.
environments-hint-branding-display_name = Shown on pages and in mail. Empty uses the Environment’s name.
environments-hint-branding-primary_color = The colour of buttons, as #rrggbb. Their text turns black or white to stay readable.
environments-hint-branding-logo_url = The https URL of an image. It is shown 36 pixels high.
environments-hint-rate_limits-otp_start_email = otp_start_email: codes sent to one address.
environments-hint-rate_limits-otp_start_ip = otp_start_ip: codes asked for from one IP address. An office or a school shares one.
environments-hint-rate_limits-otp_start_environment = otp_start_environment: codes sent in the whole Environment. It caps your mail volume.
environments-hint-rate_limits-otp_verify_challenge = otp_verify_challenge: guesses at one code. A count alone, such as 5.
environments-hint-rate_limits-passkey_verify_credential = passkey_verify_credential: sign-in attempts with one passkey.
environments-hint-rate_limits-token_client = token_client: token requests by one Client.
environments-hint-rate_limits-token_user = token_user: token requests for one user.

## API keys, members and the audit log

api-keys-list = API keys
api-keys-list-lead = Keys let your scripts and servers call the Management API.
api-keys-list-empty = No API keys yet.
api-keys-new = Create API key
api-keys-new-lead = Give it the least that it needs. Only its name can be changed later.
api-keys-edit = Rename
api-keys-delete = Delete API key
api-keys-delete-lead = Everything that uses this key is refused from now on. Keys that it created keep working.
api-keys-hint-name = Say what uses it, such as Deploy script.
api-keys-hint-scopes = write includes read.
api-keys-hint-environment_id = Confines the key to one Environment.
api-keys-hint-expires_at = Leave it empty for a key that doesn’t expire.
members-list = Members
members-list-lead = The people who can open this Workspace in the console. They are apart from your apps’ users.
members-new = Add member
members-new-lead = No invitation is sent. Give them the console’s address, and they sign in with a code by email.
members-edit = Change role
members-delete = Remove member
members-delete-lead = They lose access to this Workspace at once. API keys and secrets that they created keep working, so review those too.
members-hint-role = An owner can change everything. A viewer can only look.
audit-events-list = Audit log
audit-events-list-lead = Who did what in this Workspace, newest first.
audit-events-list-empty = Nothing has happened yet.

## Clients

clients-list = Clients
clients-list-lead = The apps and services that get tokens from this Environment.
clients-list-empty = No Clients yet. Create one to let people sign in to your app.
clients-new = Create Client
clients-new-lead = Register your app. Next you get its settings, ready to paste.
clients-edit = Edit Client
clients-delete = Delete Client
clients-delete-lead = Nobody can sign in to this app any more, and its secrets and refresh tokens stop working. Users are kept. An API that checks only signatures accepts its access tokens until they expire.
clients-hint-name = Users see it when they sign in.
clients-hint-type = confidential for a server, which can keep a secret; public for an app in a browser or on a phone. It can’t be changed later.
clients-hint-redirect_uris = Where people return after signing in, one per line. Each must match exactly, except for the port of a loopback address.
clients-hint-post_logout_redirect_uris = Where people may return after signing out, one per line.
clients-hint-grant_types = authorization_code signs people in, and refresh_token keeps them signed in. client_credentials is for a server that acts for itself.
clients-hint-scopes = The scopes that it can be granted, one per line. Any other that a sign-in asks for is dropped.
clients-hint-audiences = The APIs that it may name as resource, one per line. The one named becomes the access token’s aud.
clients-hint-required_role = Users without this role are turned away. Empty lets everyone in.
clients-hint-allowed_origins = Origins for CORS and passkeys, one per line, such as https://app.example.com.
clients-hint-access_token_ttl = An API that checks only signatures accepts a token for this long, even after a sign-out.
clients-hint-access_token_alg = Every library supports RS256. ES256 and EdDSA give shorter tokens, and are faster to sign.
clients-hint-require_pkce = Keep it on unless your library can’t do PKCE. Only a confidential Client may turn it off.
clients-hint-direct_auth = Lets the app draw its own sign-in screen and call the Public Authentication API.
clients-hint-disabled = A disabled Client can’t sign anyone in or get tokens.
secrets-list = Secrets
secrets-list-lead = To rotate without downtime, add a secret, deploy it, then delete the old one.
secrets-list-empty = No secrets. Only a confidential Client uses them.
secrets-new = Add secret
secrets-new-lead = The present secret keeps working. Deploy the new one, then delete the old one.
secrets-delete = Delete secret
secrets-delete-lead = Any app that still uses this secret gets invalid_client, and can’t sign people in or refresh tokens.

## Users

users-list = Users
users-list-lead = The people who sign in to this Environment’s apps.
users-list-empty = No users yet. They appear when they first sign in, or when you create or import them.
users-new = Create user
users-new-lead = No mail is sent. They sign in with a code whenever they like.
users-edit = Edit user
users-delete = Delete user
users-delete-lead = Their profile, roles, metadata, passkeys and linked accounts are deleted, and their sessions and refresh tokens end. If they sign up again, apps see a new person. To block them and keep their data, disable them instead.
users-hint-email = Sign-in codes go here. A new address counts as unverified until a code proves it.
users-hint-email_verified = While this is off, the first code that proves the address removes the user’s passkeys, linked accounts and sessions.
users-hint-roles = One per line. Tokens carry them in the roles claim.
users-hint-subject = The sub claim, fixed for good. Give their ID in your old system, or leave it empty to use ours.
users-hint-metadata = Any JSON object. It never goes into tokens.
users-hint-disabled = Disabling ends their sessions and refresh tokens, and stops them from signing in.
users-hint-users = CSV with a header row, JSON Lines or a JSON array. Only email is required. Give each user’s old ID as subject, and your apps keep their data.
users-import = Import users
users-import-lead = Pick a file or paste its text. Users who already exist are left as they are, so it is safe to import twice. No mail is sent.
users-import-file = File
users-import-encoding = Encoding
users-import-undecodable = The file can’t be read in this encoding. Choose the one that it was saved in.
users-import-too-large = This is too large for the console. Split it, or run auth-platform users import.
users-import-result = Result
users-import-problems = Rows to check
users-import-kept = { $field } differs from the existing user’s, which was kept
users-import-new-subject = The row has no old ID, so the user got a new subject
passkeys-list = Passkeys
passkeys-list-empty = No passkeys. Users add them after signing in, or on their account page.
passkeys-delete = Delete passkey
passkeys-delete-lead = This passkey can no longer sign in. The user can still sign in with a code by email, and add another.
sessions-list = Sessions
sessions-list-empty = Not signed in on any browser.
sessions-delete = End session
sessions-delete-lead = This browser has to sign in again, and the refresh tokens that depend on the session stop working.
grants-list = App access
grants-list-empty = No app holds tokens for this user.
grants-delete = Revoke access
grants-delete-lead = The app’s refresh token stops working, so the user has to sign in to it again. An API that checks only signatures accepts its access tokens until they expire.
identities-list = Linked accounts
identities-list-empty = No account at an upstream provider is linked.
identities-delete = Unlink account
identities-delete-lead = The link to this provider’s account is deleted. The user can still sign in with a code by email.

## Upstream providers

providers-list = Providers
providers-list-lead = Other services that people can sign in with. Each gets a button on the sign-in page.
providers-list-empty = No providers yet. Add Google, Microsoft, Apple, GitHub, LINE or any OpenID Connect provider.
providers-new = Add provider
providers-new-lead = Create an OAuth app at the provider, and enter its values here. The next page has the redirect URI to register there.
providers-edit = Edit provider
providers-delete = Delete provider
providers-delete-lead = Its button goes from the sign-in page, and every user’s link to it is lost. The users are kept, and can sign in with a code by email.
providers-hint-type = A preset, or oidc for any other provider. It can’t be changed later.
providers-hint-name = The button says “Continue with” this name. A new provider gets the preset’s if you leave it empty.
providers-hint-issuer = Required for oidc. For a preset, fill it in only to use another tenant or host. It can’t be changed later.
providers-hint-client_id = The ID that the provider gave your OAuth app.
providers-hint-client_secret = For Apple, the text of the .p8 key. It is stored encrypted and never shown; when editing, leave it empty to keep it.
providers-hint-scopes = What to ask the provider for, one per line. It must be enough to learn the address.
providers-hint-authoritative_domains = Mail domains that this provider runs, one per line. Its word proves an address there; any other address is proved by our own code.
providers-hint-apple_team_id = Apple only. It is under Membership in your developer account.
providers-hint-apple_key_id = Apple only. The ID of the .p8 key.
providers-hint-disabled = Hides its button, and keeps users’ links to it.

## Webhooks

webhooks-list = Webhooks
webhooks-list-lead = Tell your server when users sign up, sign in, change or leave. Failed deliveries are retried for about three days.
webhooks-list-empty = No webhooks yet.
webhooks-new = Add webhook
webhooks-new-lead = Next you get the secret with which your server checks each delivery’s signature.
webhooks-edit = Edit webhook
webhooks-delete = Delete webhook
webhooks-delete-lead = Its secret and its log of deliveries are deleted. Deliveries that are still waiting are never sent.
webhooks-hint-url = An https URL on a public address, unless the operator allows its network.
webhooks-hint-events = Choose at least one.
webhooks-hint-disabled = A disabled webhook hears of nothing.
deliveries-list = Deliveries
deliveries-list-lead = Deliveries are kept for 30 days.
deliveries-list-empty = No deliveries in the last 30 days.
deliveries-redeliver = Send again
deliveries-redeliver-lead = The same event is sent with the same webhook-id, so a receiver that skips duplicates may ignore it.

## Signing keys

signing-keys-list = Signing keys
signing-keys-list-lead = The active keys sign tokens. The next keys are already published, so rotating breaks no app.
signing-keys-rotate = Rotate keys
signing-keys-rotate-lead = The next keys become active. The present ones stay published until the tokens that they signed have expired, so nobody is signed out.
signing-keys-revoke = Revoke key
signing-keys-revoke-lead = For a key that has leaked. It is unpublished at once, and every token that it signed is refused: here now, and by your APIs when they next fetch the keys. Another key takes its place.

## Fields, by their name in the API

field-access_token_alg = Access token algorithm
field-access_token_ttl = Access token lifetime (seconds)
field-actor_id = Actor
field-actor_type = Kind of actor
field-alg = Algorithm
field-allowed_origins = Allowed origins
field-android_apps = Android apps
field-apple_app_ids = Apple apps
field-apple_key_id = Apple key ID
field-apple_team_id = Apple team ID
field-attempts = Attempts
field-audiences = Audiences
field-authoritative_domains = Trusted mail domains
field-branding-display_name = Display name
field-branding-logo_url = Logo URL
field-branding-primary_color = Colour
field-ceiling = Ceiling
field-client_id = Client ID
field-client_secret = Client secret
field-code = Error code
field-code_length = Code length
field-created = Created
field-created_at = Created
field-details = Details
field-direct_auth = Own sign-in screen
field-disabled = Disabled
field-domain = Custom domain
field-email = Email address
field-email_prefix = Address starts with
field-email_verified = Address verified
field-environment_id = Environment
field-events = Events
field-existing = Already there
field-expires_at = Expires
field-failed = Failed
field-grant_types = Grant types
field-hint = Ends in
field-id = ID
field-id_token_alg = ID token algorithm
field-ip = IP address
field-issuer = Issuer
field-last_attempt_at = Last attempt
field-last_error = Last error
field-last_sign_in_at = Last sign-in
field-last_status = Last HTTP status
field-last_used_at = Last used
field-limit = Limit
field-line = Line
field-metadata = Metadata
field-method = Method
field-name = Name
field-next_attempt_at = Next attempt
field-passkey_rp_id = Passkey domain (RP ID)
field-payload = Payload
field-post_logout_redirect_uris = Sign-out redirect URIs
field-provider = Kept in
field-provider_id = Provider
field-public_jwk = Public key (JWK)
field-rate_limits = Rate limits
field-rate_limits-otp_start_email = Codes per address
field-rate_limits-otp_start_environment = Codes in all
field-rate_limits-otp_start_ip = Codes per IP address
field-rate_limits-otp_verify_challenge = Guesses per code
field-rate_limits-passkey_verify_credential = Attempts per passkey
field-rate_limits-token_client = Token requests per Client
field-rate_limits-token_user = Token requests per user
field-reason = Reason
field-redirect_uri = Redirect URI to register
field-redirect_uris = Redirect URIs
field-request_id = Request ID
field-require_pkce = Require PKCE
field-required_role = Required role
field-role = Role
field-roles = Roles
field-route = Route
field-rule = Rule
field-scope = Scope
field-scopes = Scopes
field-signup = Sign-up
field-signup_domains = Sign-up domains
field-since = From
field-status = Status
field-subject = Subject (sub)
field-target_id = Target
field-type = Type
field-until = Until
field-unused_columns = Columns not used
field-lines_above_header = Lines skipped above the header
field-updated_at = Updated
field-url = URL
field-user_agent = Browser
field-user_id = User
field-users = Users
field-webhook_id = Webhook
field-workspace_id = Workspace

## What to do about a failed request, by its code

advice-invalid_request = The reason names the parameter or field that is missing, repeated or malformed. Correct it in the caller; the same request will fail again.
advice-invalid_client = Check that the app uses this Environment’s Client ID and a secret that still exists: the Client’s page shows how each one ends. A public Client sends no secret, and a disabled one is always refused.
advice-invalid_code = The person typed a wrong code, often one from an older email. Ask them to use the newest. Search for their address to see what was sent, and when.
advice-invalid_challenge = The sign-in attempt expired, was already used or ran out of guesses. Start a new one. If it keeps happening, search for the address to see whether mail arrives late.
advice-invalid_credential = The passkey was refused. If it was deleted, the person can sign in with an email code and add another. If everyone is affected, check the Environment’s passkey domain and the Client’s allowed origins.
advice-unauthorized = Send a valid key or token as Authorization: Bearer. If one was sent, it has expired, was deleted or was cut short when copied. Replace it.
advice-forbidden = The caller is known but may not do this. For an API key, check its scope, Environment and expiry; for a member, their role. For a form, reload the page and send it again.
advice-reauthentication_required = This change needs a recent sign-in. Have the person sign in again (prompt=login), then repeat it with the new token.
advice-not_found = Check the path and each ID in it: paste the ID into the search box. An object that was deleted, or lies beyond the key’s Environment, gives this answer too.
advice-method_not_allowed = The path exists, but not with this HTTP method. Use one from the response’s Allow header. A redirect, such as from http to https, can turn a POST into a GET.
advice-idempotency_key_conflict = The Idempotency-Key was used before for a different request. Make a new key for each operation, and reuse one only to retry exactly the same request.
advice-already_exists = Something else already has this address, subject or domain. Find it and update it, or choose another value.
advice-payload_too_large = The body is over the size limit. Send less at a time: split an import into batches, or run auth-platform users import.
advice-unsupported_media_type = Set Content-Type to what the endpoint takes: application/x-www-form-urlencoded for OAuth endpoints, application/json for the APIs.
advice-rate_limited = Wait as long as Retry-After says. The reason names the rule: look for a retry loop in the caller, then see Rate limits. If all users share one IP address, the operator should check the trusted proxy setting.
advice-internal_error = The fault is the server’s, and the change was rolled back. Retry with the same Idempotency-Key. If it persists, give the operator this request ID to find in the log.
advice-server_error = The fault is the server’s, not the app’s. Try again. If it persists, give the operator this request ID to find in the log.
advice-service_unavailable = The server was overloaded, or couldn’t reach something that it depends on. Retry after a pause. If it persists, ask the operator to check the database and the log.
advice-temporarily_unavailable = The server couldn’t answer just then. Retry after a pause, and keep the user’s tokens: they are still good. If it persists, ask the operator to check the database.
advice-invalid_grant = Don’t retry: send the person through sign-in again. A code works once and briefly, with the redirect_uri and PKCE verifier of its own request, so look for a callback that runs twice. A refresh token is replaced at each use, so always store the newest.
advice-unauthorized_client = The Client isn’t set up for this flow. Edit it, and turn on the grant type that the app uses, or “Own sign-in screen” for the Public Authentication API.
advice-unsupported_grant_type = Send a grant_type that the discovery document lists, such as authorization_code, refresh_token or client_credentials. There is no password grant.
advice-unsupported_response_type = Set the app’s library to response_type=code with PKCE. The implicit and hybrid flows aren’t supported.
advice-invalid_scope = Add the scope to the Client, or stop asking for it. A refresh can only ask for scopes that were granted at sign-in.
advice-invalid_target = Add the value of resource to the Client’s audiences, exactly as the app sends it, or stop sending it.
advice-invalid_token = The access token has expired, was revoked, or is for another issuer or audience. Refresh it, or sign in again. Check that the app isn’t sending the ID token instead.
advice-insufficient_scope = The token lacks a scope that this endpoint needs. Allow that scope on the Client, ask for it, and sign in again.
advice-access_denied = Search for the person’s address. Check whether the user is disabled, whether they have the Client’s required role, and whether the Environment’s sign-up settings let them in.
advice-login_required = The app asked for prompt=none, and the person has no session that will do. This is normal: repeat the request without prompt=none.
advice-request_not_supported = Request objects aren’t supported. Turn off JAR in the app’s library, and send plain query parameters.
advice-request_uri_not_supported = request_uri isn’t supported. Turn off PAR and JAR in the app’s library, and send plain query parameters.
advice-unknown_client = No enabled Client in this Environment has that client_id. Paste it into the search box: it often belongs to another Environment, whose issuer the app should use.
advice-invalid_redirect_uri = Add the app’s redirect_uri to the Client, or correct it in the app. Scheme, host, path and trailing slash must match exactly. Behind a proxy, check that the app knows its public https address.
advice-login_expired = The sign-in page was open too long, came from a bookmark, or moved to another browser. Ask the person to start again from the app, in one browser, with cookies allowed.
