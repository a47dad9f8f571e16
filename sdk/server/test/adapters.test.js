import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { describe, test } from 'node:test';
import { listen } from '@auth-platform/testkit';
import express from 'express';
import { Hono } from 'hono';
import { openApp, packed, sdk, useServer } from './support.js';

/** Each builds the same small app, and returns a function that sends it a request. */
const frameworks = {
  async Express({ auth, verifier, httpServer }) {
    const { authRoutes, requireSession, requireToken } = await packed.import('@auth-platform/server/express');
    const pages = express
      .Router()
      .all('/profile', requireSession(auth), (req, res) => res.send(res.locals.session.user.email));
    const app = express()
      .use((req, res, next) => (res.cookie('theme', 'dark'), next()))
      .use(express.urlencoded(), authRoutes(auth))
      .use('/my', pages)
      .get('/auth/help', (req, res) => res.send('help'))
      .get('/api', requireToken(verifier, { scopes: ['email'] }), (req, res) => res.send(res.locals.token.sub))
      .get('/admin', requireToken(verifier, { scopes: ['admin'] }), (req, res) => res.send('admin'));
    httpServer.on('request', app);
    return fetch;
  },

  async Hono({ auth, verifier }) {
    const { authRoutes, requireSession, requireToken } = await packed.import('@auth-platform/server/hono');
    return new Hono()
      .use(async (c, next) => {
        await next();
        c.header('set-cookie', 'theme=dark; Path=/', { append: true });
      })
      .use(authRoutes(auth))
      .all('/my/profile', requireSession(auth), (c) => c.text(c.var.session.user.email))
      .get('/auth/help', (c) => c.text('help'))
      .get('/api', requireToken(verifier, { scopes: ['email'] }), (c) => c.text(c.var.token.sub))
      .get('/admin', requireToken(verifier, { scopes: ['admin'] }), (c) => c.text('admin')).fetch;
  },
};

describe('adapters', () => {
  const server = useServer();

  for (const [name, build] of Object.entries(frameworks)) {
    async function open(t) {
      const httpServer = createServer();
      const { port, close } = await listen(httpServer);
      t.after(close);
      const store = new Map();
      const app = await openApp(server, { baseUrl: `http://localhost:${port}`, store });
      const verifier = sdk.createTokenVerifier({ issuer: server.issuer, audience: server.issuer });
      app.serve = await build({ auth: app.auth, verifier, httpServer });
      const visitor = app.visitor();
      return { visitor, store, url: (path) => app.baseUrl + path };
    }

    test(`${name} guards a page, signs in and signs out`, async (t) => {
      const { visitor, store, url } = await open(t);
      const { agent } = visitor;
      assert.equal((await agent.request(url('/auth/help'))).body, 'help');
      assert.equal((await agent.request(url('/my/profile'))).status, 401);
      assert.equal((await agent.navigate(url('/my/profile'), { method: 'POST' })).status, 401);

      const page = await visitor.fillInLogin(await agent.navigate(url('/my/profile?tab=2')));
      assert.deepEqual([page.url, page.body], [url('/my/profile?tab=2'), visitor.email]);
      const callback = agent.history.find((earlier) => earlier.url.startsWith(url('/auth/callback')));
      assert.equal(callback.headers.getSetCookie().length, 3, "the app's cookie, the session and the spent binding");

      const failing = t.mock.method(store, 'get', () => Promise.reject(new Error('the store is down')));
      assert.equal((await agent.navigate(url('/my/profile'))).status, 503);
      failing.mock.restore();

      assert.equal((await visitor.signOut({ origin: 'https://other.example' })).status, 403);
      assert.equal((await visitor.signOut()).status, 303);
      assert.equal((await agent.request(url('/my/profile'))).status, 401);
    });

    test(`${name} guards an API`, async (t) => {
      const { visitor, url } = await open(t);
      await visitor.signIn('/my/profile');
      const headers = { authorization: `Bearer ${await visitor.token()}` };

      assert.equal((await visitor.agent.request(url('/api'), { headers })).body, (await visitor.session()).user.sub);
      assert.equal((await visitor.agent.request(url('/admin'), { headers })).status, 403);
      const anonymous = await visitor.agent.request(url('/api'));
      assert.deepEqual([anonymous.status, anonymous.headers.get('www-authenticate')], [401, 'Bearer']);
    });
  }
});
