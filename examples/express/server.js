import { createAuth, TemporaryAuthError } from '@auth-platform/server';
import { authRoutes, requireSession } from '@auth-platform/server/express';
import escapeHtml from 'escape-html';
import express from 'express';

const { ISSUER, CLIENT_ID, CLIENT_SECRET, BASE_URL, SESSION_SECRET, PORT } = process.env;

const auth = createAuth({
  issuer: ISSUER,
  clientId: CLIENT_ID,
  clientSecret: CLIENT_SECRET,
  baseUrl: BASE_URL,
  secret: SESSION_SECRET,
  postLogoutRedirectUri: `${BASE_URL}/`,
});

const page = (content) => `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Express example</title>
<body style="font-family: system-ui, sans-serif; max-width: 40rem; margin: 4rem auto">
<nav><a href="/">Home</a> · <a href="/profile">Profile</a></nav>
<h1>Express example</h1>
${content}`;

const app = express();
app.use(authRoutes(auth));

app.get('/', async (req, res) => {
  const session = await auth.getSession(req);
  if (!session) return res.send(page('<a href="/auth/login">Sign in</a>'));
  res.send(
    page(`<p>Signed in as ${escapeHtml(session.user.email)}</p>
      <form method="post" action="/auth/logout"><button>Sign out</button></form>`),
  );
});

app.get('/profile', requireSession(auth), async (req, res) => {
  const token = await auth.getAccessToken(req);
  if (!token) return res.redirect(auth.loginUrl('/profile'));
  const userInfo = await fetch(`${ISSUER}/oauth2/userinfo`, { headers: { authorization: `Bearer ${token}` } })
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);
  if (!userInfo) return res.status(502).send(page('<p>Your profile could not be loaded.</p>'));
  res.send(page(`<pre>${escapeHtml(JSON.stringify(userInfo, null, 2))}</pre>`));
});

app.use((error, req, res, next) => {
  if (!(error instanceof TemporaryAuthError)) return next(error);
  res.status(503).send(page('<p>You are still signed in, but this page is not available. Try again shortly.</p>'));
});

app.listen(Number(PORT), 'localhost', (error) => {
  if (error) throw error;
});
