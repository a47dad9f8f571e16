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
  members: {
    /**
     * List the console's members.
     *
     * `GET /members`
     */
    list: (query?: schemas.ListMembersQuery, options?: RequestOptions) =>
      caller.list<schemas.Member>({ method: 'GET', path: '/members', query }, options),
    /**
     * Add a member.
     *
     * Only an unconfined key without an expiry may change the members.
     *
     * `POST /members`
     */
    create: (body: schemas.NewMember, options?: WriteOptions) =>
      caller.json<schemas.Member>({ method: 'POST', path: '/members', body }, options),
    /**
     * Remove a member.
     *
     * The last owner cannot be removed.
     *
     * `DELETE /members/{member_id}`
     */
    delete: (memberId: string, options?: WriteOptions) =>
      caller.noContent({ method: 'DELETE', path: '/members/{memberId}', ids: { memberId } }, options),
    /**
     * Get a member.
     *
     * `GET /members/{member_id}`
     */
    get: (memberId: string, options?: RequestOptions) =>
      caller.json<schemas.Member>({ method: 'GET', path: '/members/{memberId}', ids: { memberId } }, options),
    /**
     * Change a member's role.
     *
     * `PATCH /members/{member_id}`
     */
    update: (memberId: string, body: schemas.MemberChanges, options?: WriteOptions) =>
      caller.json<schemas.Member>({ method: 'PATCH', path: '/members/{memberId}', ids: { memberId }, body }, options),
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
  providers: {
    /**
     * List upstream providers.
     *
     * `GET /environments/{environment_id}/providers`
     */
    list: (query?: schemas.ListProvidersQuery, options?: RequestOptions) =>
      caller.list<schemas.Provider>(
        { method: 'GET', path: '/environments/{environmentId}/providers', ids: { environmentId }, query },
        options,
      ),
    /**
     * Add an upstream provider.
     *
     * Register the answer's redirect_uri with the provider.
     *
     * `POST /environments/{environment_id}/providers`
     */
    create: (body: schemas.NewProvider, options?: WriteOptions) =>
      caller.json<schemas.Provider>(
        { method: 'POST', path: '/environments/{environmentId}/providers', ids: { environmentId }, body },
        options,
      ),
    /**
     * Delete an upstream provider.
     *
     * Its users stay, and can sign in with an email code.
     *
     * `DELETE /environments/{environment_id}/providers/{provider_id}`
     */
    delete: (providerId: string, options?: WriteOptions) =>
      caller.noContent(
        {
          method: 'DELETE',
          path: '/environments/{environmentId}/providers/{providerId}',
          ids: { environmentId, providerId },
        },
        options,
      ),
    /**
     * Get an upstream provider.
     *
     * `GET /environments/{environment_id}/providers/{provider_id}`
     */
    get: (providerId: string, options?: RequestOptions) =>
      caller.json<schemas.Provider>(
        {
          method: 'GET',
          path: '/environments/{environmentId}/providers/{providerId}',
          ids: { environmentId, providerId },
        },
        options,
      ),
    /**
     * Change an upstream provider.
     *
     * `PATCH /environments/{environment_id}/providers/{provider_id}`
     */
    update: (providerId: string, body: schemas.ProviderChanges, options?: WriteOptions) =>
      caller.json<schemas.Provider>(
        {
          method: 'PATCH',
          path: '/environments/{environmentId}/providers/{providerId}',
          ids: { environmentId, providerId },
          body,
        },
        options,
      ),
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
     * Import users.
     *
     * Each row succeeds or fails by itself. A user who is already there is left as they are, so a repeat changes nothing.
     *
     * `POST /environments/{environment_id}/users/import`
     */
    import: (body: schemas.UserImport, options?: WriteOptions) =>
      caller.json<schemas.ImportResult>(
        { method: 'POST', path: '/environments/{environmentId}/users/import', ids: { environmentId }, body },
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
    identities: {
      /**
       * List a user's upstream identities.
       *
       * `GET /environments/{environment_id}/users/{user_id}/identities`
       */
      list: (userId: string, query?: schemas.ListIdentitiesQuery, options?: RequestOptions) =>
        caller.list<schemas.Identity>(
          {
            method: 'GET',
            path: '/environments/{environmentId}/users/{userId}/identities',
            ids: { environmentId, userId },
            query,
          },
          options,
        ),
      /**
       * Unlink an upstream identity.
       *
       * `DELETE /environments/{environment_id}/users/{user_id}/identities/{identity_id}`
       */
      delete: (userId: string, identityId: string, options?: WriteOptions) =>
        caller.noContent(
          {
            method: 'DELETE',
            path: '/environments/{environmentId}/users/{userId}/identities/{identityId}',
            ids: { environmentId, userId, identityId },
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
  webhooks: {
    /**
     * List webhooks.
     *
     * `GET /environments/{environment_id}/webhooks`
     */
    list: (query?: schemas.ListWebhooksQuery, options?: RequestOptions) =>
      caller.list<schemas.Webhook>(
        { method: 'GET', path: '/environments/{environmentId}/webhooks', ids: { environmentId }, query },
        options,
      ),
    /**
     * Create a webhook.
     *
     * Deliveries are signed as Standard Webhooks specifies.
     *
     * `POST /environments/{environment_id}/webhooks`
     */
    create: (body: schemas.NewWebhook, options?: WriteOptions) =>
      caller.json<schemas.WebhookWithSecret>(
        { method: 'POST', path: '/environments/{environmentId}/webhooks', ids: { environmentId }, body },
        options,
      ),
    /**
     * Delete a webhook.
     *
     * `DELETE /environments/{environment_id}/webhooks/{webhook_id}`
     */
    delete: (webhookId: string, options?: WriteOptions) =>
      caller.noContent(
        {
          method: 'DELETE',
          path: '/environments/{environmentId}/webhooks/{webhookId}',
          ids: { environmentId, webhookId },
        },
        options,
      ),
    /**
     * Get a webhook.
     *
     * `GET /environments/{environment_id}/webhooks/{webhook_id}`
     */
    get: (webhookId: string, options?: RequestOptions) =>
      caller.json<schemas.Webhook>(
        {
          method: 'GET',
          path: '/environments/{environmentId}/webhooks/{webhookId}',
          ids: { environmentId, webhookId },
        },
        options,
      ),
    /**
     * Change a webhook.
     *
     * `PATCH /environments/{environment_id}/webhooks/{webhook_id}`
     */
    update: (webhookId: string, body: schemas.WebhookChanges, options?: WriteOptions) =>
      caller.json<schemas.Webhook>(
        {
          method: 'PATCH',
          path: '/environments/{environmentId}/webhooks/{webhookId}',
          ids: { environmentId, webhookId },
          body,
        },
        options,
      ),
    deliveries: {
      /**
       * List a webhook's deliveries.
       *
       * Newest first, for 30 days.
       *
       * `GET /environments/{environment_id}/webhooks/{webhook_id}/deliveries`
       */
      list: (webhookId: string, query?: schemas.ListDeliveriesQuery, options?: RequestOptions) =>
        caller.list<schemas.Delivery>(
          {
            method: 'GET',
            path: '/environments/{environmentId}/webhooks/{webhookId}/deliveries',
            ids: { environmentId, webhookId },
            query,
          },
          options,
        ),
      /**
       * Get a delivery.
       *
       * `GET /environments/{environment_id}/webhooks/{webhook_id}/deliveries/{delivery_id}`
       */
      get: (webhookId: string, deliveryId: string, options?: RequestOptions) =>
        caller.json<schemas.Delivery>(
          {
            method: 'GET',
            path: '/environments/{environmentId}/webhooks/{webhookId}/deliveries/{deliveryId}',
            ids: { environmentId, webhookId, deliveryId },
          },
          options,
        ),
      /**
       * Send a delivery again.
       *
       * It keeps its webhook-id.
       *
       * `POST /environments/{environment_id}/webhooks/{webhook_id}/deliveries/{delivery_id}/redeliver`
       */
      redeliver: (webhookId: string, deliveryId: string, options?: WriteOptions) =>
        caller.json<schemas.Delivery>(
          {
            method: 'POST',
            path: '/environments/{environmentId}/webhooks/{webhookId}/deliveries/{deliveryId}/redeliver',
            ids: { environmentId, webhookId, deliveryId },
            body: {},
          },
          options,
        ),
    },
  },
});
