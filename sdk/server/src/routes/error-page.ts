import type { Config } from '../config.js';
import { TemporaryAuthError, type AuthError } from '../errors.js';
import type { SignInFailure } from '../options.js';
import { privateHeaders, retryAfter } from './responses.js';
import { loginUrl } from './return-to.js';

const EXPLANATIONS: Record<number, string> = {
  400: 'This sign-in has expired, was cancelled, or began in another browser.',
  502: 'The sign-in service did not accept this app. If that happens again, tell the people who run it.',
  503: 'The sign-in service is not available right now. Please wait a moment.',
};

/** Shows why a sign-in failed, with a link that starts it again. */
export async function signInFailed(config: Config, error: AuthError, returnTo?: string): Promise<Response> {
  const failure = { error, status: statusFor(error), retryUrl: loginUrl(config, returnTo) };
  config.report(error);
  return (config.renderError ?? plainPage)(failure);
}

function statusFor(error: AuthError): number {
  if (error instanceof TemporaryAuthError) return 503;
  const isMisconfigured = error.issuerStatus !== undefined && error.code !== 'invalid_grant';
  return isMisconfigured || error.code === 'invalid_response' ? 502 : 400;
}

const escapeHtml = (text: string) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

function plainPage({ error, status, retryUrl }: SignInFailure): Response {
  const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>You could not be signed in</title>
<body style="font: 1rem/1.5 system-ui, sans-serif; max-width: 32rem; margin: 20vh auto; padding: 0 1rem">
<h1>You could not be signed in</h1>
<p>${EXPLANATIONS[status] ?? ''}</p>
<p><a href="${escapeHtml(retryUrl)}">Try again</a></p>
<p><small>${escapeHtml([error.code, error.requestId].filter(Boolean).join(', '))}</small></p>
</body>
</html>`;
  const headers = privateHeaders({
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    ...retryAfter(error),
  });
  return new Response(page, { status, headers });
}
