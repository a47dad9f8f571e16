## Shared

title-error-prefix = Error:
email-label = Email address
cancel = Cancel
sign-out = Sign out

## Signing in

login-title = Sign in
login-lead = Enter your email address to continue.
login-lead-client = to continue to { $client }
login-submit = Continue
login-or = or
login-passkey = Sign in with a passkey
login-provider = Continue with { $name }
login-foot = No password needed. We’ll email you a code.
code-title = Check your email
# The address follows on a line of its own.
code-lead = Enter the { $length }-digit code we sent to
code-label = Verification code
code-submit = Continue
code-resend-lead = Didn’t get it?
code-resend = Resend code
code-change-address = Change address or start again
offer-title = Sign in faster next time
offer-lead = Add a passkey to sign in with your fingerprint, face or screen lock, without waiting for a code.
offer-skip = Not now
offer-foot = Your fingerprint and face never leave your device.
form-post-title = Returning to the app
form-post-submit = Continue
logout-title = Sign out?
# The address follows on a line of its own.
logout-lead = You’re signed in as
logout-foot = To stay signed in, go back or close this page.

## Passkey prompts

passkey-add = Add a passkey
passkey-get-cancelled = No passkey was used. Try again, or continue with your email address.
passkey-get-failed = We couldn’t sign you in with a passkey. Try again, or continue with your email address.
passkey-get-refused = That passkey wasn’t accepted. It may have been removed. Continue with your email address instead.
passkey-create-cancelled = No passkey was added. You can try again now or later.
passkey-create-failed = We couldn’t add a passkey. You can try again now or later.
passkey-create-exists = This device already has a passkey for your account.
passkey-create-stale = It’s been a while since you signed in. You can add a passkey later from your account page.
passkey-expired = That took too long. Please try again.
passkey-rate-limited = Too many attempts. Wait a minute, then try again.

## Account

account-title = Your account
account-lead = Manage how you sign in and where you’re signed in.
account-email-meta = Sign-in codes are sent here.
account-email-change = Change
account-email-new = New email address
account-email-hint = We’ll send a code to the new address to check that it’s yours.
account-email-submit = Send code
email-code-title = Confirm your new address
email-code-submit = Change email address
reauthenticate = Confirm it’s you
reauthenticate-lead = For your security, sign in again before making this change.
reauthenticate-passkey = To add a passkey, sign in again first.
label-added = Added
label-last-used = Last used
label-last-active = Last active
passkeys-title = Passkeys
passkeys-lead = Sign in with your fingerprint, face or screen lock.
passkeys-empty = You haven’t added a passkey yet.
passkeys-unsupported = Adding a passkey needs a browser that supports them, with JavaScript turned on.
passkey-default-name = Passkey
passkey-synced = Synced
passkey-never-used = Not used yet
passkey-edit = Edit
passkey-name-label = Passkey name
passkey-rename = Rename
passkey-remove = Remove this passkey
passkey-remove-warning = You won’t be able to sign in with this passkey any more. You can still sign in with a code by email.
passkey-remove-submit = Yes, remove it
identities-title = Linked accounts
identities-lead = Other services that you use to sign in.
identity-unlink = Unlink
identity-unlink-warning = Unlink your { $provider } account? You can still sign in with a code by email.
identity-unlink-submit = Yes, unlink it
sessions-title = Where you’re signed in
sessions-lead = End any session that you don’t recognize.
session-current = This device
session-unknown-device = Unknown device
session-end = End
session-end-warning = End this session? That device will have to sign in again.
session-end-submit = Yes, end session
delete-title = Delete account
delete-lead = Permanently remove your account.
delete-open = Delete
delete-warning = Your account and passkeys will be deleted, and you’ll be signed out everywhere. This can’t be undone.
delete-confirm-label = Type { $email } to confirm
delete-submit = Delete my account

## Errors shown on a form

error-email-invalid = Enter a valid email address, like name@example.com.
error-code-wrong = That code isn’t right. Check the email and try again.
error-code-format = Enter all { $length } digits of the code.
error-code-expired = This code has expired. Start again to get a new one.
error-code-attempts = Too many wrong codes were entered. Start again to get a new one.
error-rate-limited =
    { $minutes ->
        [one] Too many attempts. Try again in a minute.
       *[other] Too many attempts. Try again in { $minutes } minutes.
    }
error-email-taken = That email address belongs to another account.
error-email-domain = Addresses at that domain can’t be used here.
error-email-same = That’s already your email address. Enter a different one.
error-passkey-name = Give the passkey a short name. It can’t be empty.
error-delete-confirm = Your account wasn’t deleted. To confirm, type your email address exactly.
error-passkey-limit = You can’t add any more passkeys. Remove one first.
error-access-denied = You can’t sign in with this account. If you think this is a mistake, contact support.
error-upstream-failed = We couldn’t sign you in with that service. Try again, or continue with your email address.

## Notices

notice-code-resent = We’ve sent the code again. If it doesn’t arrive, check your spam folder.
notice-passkey-added = Your passkey was added.
notice-passkey-renamed = Your passkey was renamed.
notice-passkey-removed = The passkey was removed. You can also delete it from your device or password manager.
notice-session-ended = The session was ended.
notice-email-changed = Your email address was changed.
notice-identity-unlinked = The account was unlinked.
notice-prove-address = One more step: confirm your email address with a code. The { $account } account that just signed in here will then open your account too.
login-without-linking = Sign in without linking that account

## Error and end pages

request-id-label = If you contact support, give them this ID:
link-back-to-app = Back to the app
link-account = Go to your account
link-sign-in = Sign in
unknown-client-title = We don’t recognize this app
unknown-client-body = The app that sent you here isn’t set up for sign-in. Please let its support team know.
invalid-redirect-uri-title = We can’t return you to this app
invalid-redirect-uri-body = The app asked us to send you to an address that it hasn’t registered, so we stopped to keep you safe. Please let its support team know.
login-expired-title = This sign-in has expired
login-expired-body = The page was open for too long, or the sign-in began in another browser. Go back to the app and sign in again.
generic-error-title = Something went wrong
generic-error-body = We couldn’t complete your request. Go back and try again.
bad-request-title = That didn’t work
bad-request-body = The request was incomplete or out of date. Go back, reload the page and try again.
forbidden-title = You can’t do that here
forbidden-body = Your account isn’t allowed to make this change, or the page was out of date. Go back, reload the page and try again.
not-found-title = Page not found
not-found-body = There’s nothing at this address. Check the link, or go back to where you came from.
unavailable-title = We’ll be right back
unavailable-body = Sign-in is temporarily unavailable. Please try again in a moment.
rate-limited-title = Too many attempts
rate-limited-body =
    { $minutes ->
        [one] Please wait a minute, then try again.
       *[other] Please wait { $minutes } minutes, then try again.
    }
invalid-logout-title = We couldn’t sign you out
invalid-logout-body = The app’s sign-out request wasn’t valid, so nothing has changed. You can sign out from your account page.
signed-out-title = You’re signed out
signed-out-body = You can close this page now.
already-signed-in-title = You’re already signed in
already-signed-in-body = This sign-in is complete. You can go back to the app.
account-deleted-title = Your account was deleted
account-deleted-body = You’ve been signed out everywhere. You can close this page now.

## Mail. The code is the only number in its subject, so the name, which may hold digits, stays out.

mail-sign-in-subject = { $code } is your sign-in code
mail-sign-in-heading = Your sign-in code
mail-sign-in-intro = Enter this code to sign in to { $name }. It works once and is valid for 10 minutes.
mail-sign-in-outro = Don’t share this code with anyone. If you didn’t try to sign in, you can safely ignore this email.
mail-change-email-subject = { $code } is your code to confirm this address
mail-change-email-heading = Confirm your new address
mail-change-email-intro = Enter this code to use this address for your { $name } account. It works once and is valid for 10 minutes.
mail-change-email-outro = Don’t share this code with anyone. If you didn’t ask for this change, you can safely ignore this email.
mail-email-changed-subject = Your { $name } email address was changed
mail-email-changed-heading = Your email address was changed
mail-email-changed-intro = The email address of your { $name } account is now { $detail }. Sign-in codes will go there from now on.
mail-email-changed-outro = If this was you, there’s nothing more to do. If it wasn’t, contact { $name } support right away.
mail-passkey-added-subject = A passkey was added to your { $name } account
mail-passkey-added-heading = A passkey was added
mail-passkey-added-intro = The passkey “{ $detail }” can now be used to sign in to your { $name } account.
mail-passkey-added-outro = If this was you, there’s nothing more to do. If it wasn’t, sign in, remove the passkey on your account page and end any session that you don’t recognize.
mail-identity-linked-subject = Another account was linked to your { $name } account
mail-identity-linked-heading = An account was linked
mail-identity-linked-intro = The { $detail } account can now be used to sign in to your { $name } account.
mail-identity-linked-outro = If this was you, there’s nothing more to do. If it wasn’t, sign in, unlink it on your account page and end any session that you don’t recognize.
