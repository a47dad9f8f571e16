// Generated from openapi/management.json by `npm run generate`. Do not edit.

import type { Caller } from '../caller.js';
import type { RequestOptions, WriteOptions } from '../options.js';
import type * as schemas from './schemas.js';

export const workspaceMethods = (caller: Caller) => ({
  apiKeys: {
    /**
     * List API keys.
     *
     * `GET /api-keys`
     */
    list: (query?: schemas.ListApiKeysQuery, options?: RequestOptions) =>
      caller.list<schemas.ApiKey>({ method: 'GET', path: '/api-keys', query }, options),
    /**
     * Create an API key.
     *
     * No key can make a stronger, wider or longer-lived one.
     *
     * `POST /api-keys`
     */
    create: (body: schemas.NewApiKey, options?: WriteOptions) =>
      caller.json<schemas.ApiKeyWithSecret>({ method: 'POST', path: '/api-keys', body }, options),
    /**
     * Delete an API key.
     *
     * `DELETE /api-keys/{key_id}`
     */
    delete: (keyId: string, options?: WriteOptions) =>
      caller.noContent({ method: 'DELETE', path: '/api-keys/{keyId}', ids: { keyId } }, options),
    /**
     * Get an API key.
     *
     * `GET /api-keys/{key_id}`
     */
    get: (keyId: string, options?: RequestOptions) =>
      caller.json<schemas.ApiKey>({ method: 'GET', path: '/api-keys/{keyId}', ids: { keyId } }, options),
    /**
     * Rename an API key.
     *
     * `PATCH /api-keys/{key_id}`
     */
    update: (keyId: string, body: schemas.ApiKeyChanges, options?: WriteOptions) =>
      caller.json<schemas.ApiKey>({ method: 'PATCH', path: '/api-keys/{keyId}', ids: { keyId }, body }, options),
  },
  auditEvents: {
    /**
     * List audit events.
     *
     * Newest first.
     *
     * `GET /audit-events`
     */
    list: (query?: schemas.ListAuditEventsQuery, options?: RequestOptions) =>
      caller.list<schemas.AuditEvent>({ method: 'GET', path: '/audit-events', query }, options),
    /**
     * Get an audit event.
     *
     * `GET /audit-events/{event_id}`
     */
    get: (eventId: string, options?: RequestOptions) =>
      caller.json<schemas.AuditEvent>({ method: 'GET', path: '/audit-events/{eventId}', ids: { eventId } }, options),
  },
  environments: {
    /**
     * List Environments.
     *
     * `GET /environments`
     */
    list: (query?: schemas.ListEnvironmentsQuery, options?: RequestOptions) =>
      caller.list<schemas.Environment>({ method: 'GET', path: '/environments', query }, options),
    /**
     * Create an Environment.
     *
     * `POST /environments`
     */
    create: (body: schemas.NewEnvironment, options?: WriteOptions) =>
      caller.json<schemas.Environment>({ method: 'POST', path: '/environments', body }, options),
    /**
     * Delete an Environment.
     *
     * Its users, Clients, signing keys and confined API keys go with it. It cannot be undone.
     *
     * `DELETE /environments/{environment_id}`
     */
    delete: (environmentId: string, options?: WriteOptions) =>
      caller.noContent({ method: 'DELETE', path: '/environments/{environmentId}', ids: { environmentId } }, options),
    /**
     * Get an Environment.
     *
     * `GET /environments/{environment_id}`
     */
    get: (environmentId: string, options?: RequestOptions) =>
      caller.json<schemas.Environment>(
        { method: 'GET', path: '/environments/{environmentId}', ids: { environmentId } },
        options,
      ),
    /**
     * Change an Environment.
     *
     * `PATCH /environments/{environment_id}`
     */
    update: (environmentId: string, body: schemas.EnvironmentChanges, options?: WriteOptions) =>
      caller.json<schemas.Environment>(
        { method: 'PATCH', path: '/environments/{environmentId}', ids: { environmentId }, body },
        options,
      ),
  },
  requests: {
    /**
     * Find out why a request failed.
     *
     * Covers every surface. A failure appears within 2 seconds; the last 10,000 of each Environment are kept for 7 days.
     *
     * `GET /requests/{request_id}`
     */
    get: (requestId: string, options?: RequestOptions) =>
      caller.json<schemas.RequestFailure>(
        { method: 'GET', path: '/requests/{requestId}', ids: { requestId } },
        options,
      ),
  },
  workspace: {
    /**
     * Get the Workspace.
     *
     * `GET /workspace`
     */
    get: (options?: RequestOptions) => caller.json<schemas.Workspace>({ method: 'GET', path: '/workspace' }, options),
    /**
     * Change the Workspace.
     *
     * `PATCH /workspace`
     */
    update: (body: schemas.WorkspaceChanges, options?: WriteOptions) =>
      caller.json<schemas.Workspace>({ method: 'PATCH', path: '/workspace', body }, options),
  },
});

export const environmentMethods = (caller: Caller, environmentId: string) => ({
  clients: {
    /**
     * List Clients.
     *
     * `GET /environments/{environment_id}/clients`
     */
    list: (query?: schemas.ListClientsQuery, options?: RequestOptions) =>
      caller.list<schemas.Client>(
        { method: 'GET', path: '/environments/{environmentId}/clients', ids: { environmentId }, query },
        options,
      ),
    /**
     * Create a Client.
     *
     * `POST /environments/{environment_id}/clients`
     */
    create: (body: schemas.NewClient, options?: WriteOptions) =>
      caller.json<schemas.CreatedClient>(
        { method: 'POST', path: '/environments/{environmentId}/clients', ids: { environmentId }, body },
        options,
      ),
    /**
     * Delete a Client.
     *
     * `DELETE /environments/{environment_id}/clients/{client_id}`
     */
    delete: (clientId: string, options?: WriteOptions) =>
      caller.noContent(
        {
          method: 'DELETE',
          path: '/environments/{environmentId}/clients/{clientId}',
          ids: { environmentId, clientId },
        },
        options,
      ),
    /**
     * Get a Client.
     *
     * `GET /environments/{environment_id}/clients/{client_id}`
     */
    get: (clientId: string, options?: RequestOptions) =>
      caller.json<schemas.Client>(
        { method: 'GET', path: '/environments/{environmentId}/clients/{clientId}', ids: { environmentId, clientId } },
        options,
      ),
    /**
     * Change a Client.
     *
     * `PATCH /environments/{environment_id}/clients/{client_id}`
     */
    update: (clientId: string, body: schemas.ClientChanges, options?: WriteOptions) =>
      caller.json<schemas.Client>(
        {
          method: 'PATCH',
          path: '/environments/{environmentId}/clients/{clientId}',
          ids: { environmentId, clientId },
          body,
        },
        options,
      ),
    secrets: {
      /**
       * List a Client's secrets.
       *
       * `GET /environments/{environment_id}/clients/{client_id}/secrets`
       */
      list: (clientId: string, query?: schemas.ListClientSecretsQuery, options?: RequestOptions) =>
        caller.list<schemas.ClientSecret>(
          {
            method: 'GET',
            path: '/environments/{environmentId}/clients/{clientId}/secrets',
            ids: { environmentId, clientId },
            query,
          },
          options,
        ),
      /**
       * Add a secret.
       *
       * Two can be live: add one, deploy it, then delete the old one.
       *
       * `POST /environments/{environment_id}/clients/{client_id}/secrets`
       */
      create: (clientId: string, options?: WriteOptions) =>
        caller.json<schemas.ClientSecretWithSecret>(
          {
            method: 'POST',
            path: '/environments/{environmentId}/clients/{clientId}/secrets',
            ids: { environmentId, clientId },
            body: {},
          },
          options,
        ),
      /**
       * Delete a secret.
       *
       * `DELETE /environments/{environment_id}/clients/{client_id}/secrets/{secret_id}`
       */
      delete: (clientId: string, secretId: string, options?: WriteOptions) =>
        caller.noContent(
          {
            method: 'DELETE',
            path: '/environments/{environmentId}/clients/{clientId}/secrets/{secretId}',
            ids: { environmentId, clientId, secretId },
          },
          options,
        ),
      /**
       * Get a secret's record.
       *
       * `GET /environments/{environment_id}/clients/{client_id}/secrets/{secret_id}`
       */
      get: (clientId: string, secretId: string, options?: RequestOptions) =>
        caller.json<schemas.ClientSecret>(
          {
            method: 'GET',
            path: '/environments/{environmentId}/clients/{clientId}/secrets/{secretId}',
            ids: { environmentId, clientId, secretId },
          },
          options,
        ),
    },
  },
  signingKeys: {
    /**
     * List signing keys.
     *
     * `GET /environments/{environment_id}/signing-keys`
     */
    list: (query?: schemas.ListSigningKeysQuery, options?: RequestOptions) =>
      caller.list<schemas.SigningKey>(
        { method: 'GET', path: '/environments/{environmentId}/signing-keys', ids: { environmentId }, query },
        options,
      ),
    /**
     * Rotate the signing keys.
     *
     * The next keys, already published, begin to sign and are returned. The last stay published until their tokens expire.
     *
     * `POST /environments/{environment_id}/signing-keys/rotate`
     */
    rotate: (options?: WriteOptions) =>
      caller.json<schemas.SigningKeyList>(
        { method: 'POST', path: '/environments/{environmentId}/signing-keys/rotate', ids: { environmentId }, body: {} },
        options,
      ),
    /**
     * Get a signing key.
     *
     * `GET /environments/{environment_id}/signing-keys/{key_id}`
     */
    get: (keyId: string, options?: RequestOptions) =>
      caller.json<schemas.SigningKey>(
        { method: 'GET', path: '/environments/{environmentId}/signing-keys/{keyId}', ids: { environmentId, keyId } },
        options,
      ),
    /**
     * Revoke a signing key.
     *
     * It leaves the key set at once, and its tokens are refused. If it was active, the next key takes over.
     *
     * `POST /environments/{environment_id}/signing-keys/{key_id}/revoke`
     */
    revoke: (keyId: string, options?: WriteOptions) =>
      caller.json<schemas.SigningKey>(
        {
          method: 'POST',
          path: '/environments/{environmentId}/signing-keys/{keyId}/revoke',
          ids: { environmentId, keyId },
          body: {},
        },
        options,
      ),
  },
  users: {
    /**
     * List users.
     *
     * `GET /environments/{environment_id}/users`
     */
    list: (query?: schemas.ListUsersQuery, options?: RequestOptions) =>
      caller.list<schemas.User>(
        { method: 'GET', path: '/environments/{environmentId}/users', ids: { environmentId }, query },
        options,
      ),
    /**
     * Create a user.
     *
     * `POST /environments/{environment_id}/users`
     */
    create: (body: schemas.NewUser, options?: WriteOptions) =>
      caller.json<schemas.User>(
        { method: 'POST', path: '/environments/{environmentId}/users', ids: { environmentId }, body },
        options,
      ),
    /**
     * Delete a user.
     *
     * `DELETE /environments/{environment_id}/users/{user_id}`
     */
    delete: (userId: string, options?: WriteOptions) =>
      caller.noContent(
        { method: 'DELETE', path: '/environments/{environmentId}/users/{userId}', ids: { environmentId, userId } },
        options,
      ),
    /**
     * Get a user.
     *
     * `GET /environments/{environment_id}/users/{user_id}`
     */
    get: (userId: string, options?: RequestOptions) =>
      caller.json<schemas.User>(
        { method: 'GET', path: '/environments/{environmentId}/users/{userId}', ids: { environmentId, userId } },
        options,
      ),
    /**
     * Change a user.
     *
     * `PATCH /environments/{environment_id}/users/{user_id}`
     */
    update: (userId: string, body: schemas.UserChanges, options?: WriteOptions) =>
      caller.json<schemas.User>(
        { method: 'PATCH', path: '/environments/{environmentId}/users/{userId}', ids: { environmentId, userId }, body },
        options,
      ),
    grants: {
      /**
       * List a user's grants.
       *
       * `GET /environments/{environment_id}/users/{user_id}/grants`
       */
      list: (userId: string, query?: schemas.ListGrantsQuery, options?: RequestOptions) =>
        caller.list<schemas.Grant>(
          {
            method: 'GET',
            path: '/environments/{environmentId}/users/{userId}/grants',
            ids: { environmentId, userId },
            query,
          },
          options,
        ),
      /**
       * Revoke a grant.
       *
       * `DELETE /environments/{environment_id}/users/{user_id}/grants/{grant_id}`
       */
      delete: (userId: string, grantId: string, options?: WriteOptions) =>
        caller.noContent(
          {
            method: 'DELETE',
            path: '/environments/{environmentId}/users/{userId}/grants/{grantId}',
            ids: { environmentId, userId, grantId },
          },
          options,
        ),
    },
    passkeys: {
      /**
       * List a user's passkeys.
       *
       * `GET /environments/{environment_id}/users/{user_id}/passkeys`
       */
      list: (userId: string, query?: schemas.ListPasskeysQuery, options?: RequestOptions) =>
        caller.list<schemas.Passkey>(
          {
            method: 'GET',
            path: '/environments/{environmentId}/users/{userId}/passkeys',
            ids: { environmentId, userId },
            query,
          },
          options,
        ),
      /**
       * Delete a passkey.
       *
       * `DELETE /environments/{environment_id}/users/{user_id}/passkeys/{passkey_id}`
       */
      delete: (userId: string, passkeyId: string, options?: WriteOptions) =>
        caller.noContent(
          {
            method: 'DELETE',
            path: '/environments/{environmentId}/users/{userId}/passkeys/{passkeyId}',
            ids: { environmentId, userId, passkeyId },
          },
          options,
        ),
    },
    sessions: {
      /**
       * List a user's sessions.
       *
       * `GET /environments/{environment_id}/users/{user_id}/sessions`
       */
      list: (userId: string, query?: schemas.ListSessionsQuery, options?: RequestOptions) =>
        caller.list<schemas.Session>(
          {
            method: 'GET',
            path: '/environments/{environmentId}/users/{userId}/sessions',
            ids: { environmentId, userId },
            query,
          },
          options,
        ),
      /**
       * End a session.
       *
       * All of its grants end too, also those with offline_access.
       *
       * `DELETE /environments/{environment_id}/users/{user_id}/sessions/{session_id}`
       */
      delete: (userId: string, sessionId: string, options?: WriteOptions) =>
        caller.noContent(
          {
            method: 'DELETE',
            path: '/environments/{environmentId}/users/{userId}/sessions/{sessionId}',
            ids: { environmentId, userId, sessionId },
          },
          options,
        ),
    },
  },
});
