import { CONNECTION_OPTIONS, resolveConnection, type Connection } from './connection.js';
import { developmentStore } from './memory-store.js';
import {
  absoluteUri,
  checkNames,
  flag,
  invalidOption,
  optionalFunction,
  siteUrl,
  text,
  wholeNumber,
} from './option-checks.js';
import type { AuthOptions } from './options.js';
import type { Store } from './store.js';

const MIN_SECRET_LENGTH = 32;
const DEFAULT_SESSION_SECONDS = 30 * 24 * 3600;
/** RFC 6749, section 3.3. */
const SCOPE_TOKEN = /^[\x21\x23-\x5b\x5d-\x7e]+$/;

const AUTH_OPTIONS = [
  ...CONNECTION_OPTIONS,
  'clientId',
  'clientSecret',
  'baseUrl',
  'secret',
  'store',
  'scope',
  'resource',
  'sessionSeconds',
  'logoutAtIssuer',
  'postLogoutRedirectUri',
  'sendIdTokenHint',
  'renderError',
] satisfies (keyof AuthOptions)[];

export type Secrets = readonly [string, ...string[]];

export interface Config extends Connection {
  clientId: string;
  clientSecret: string;
  baseUrl: string;
  origin: string;
  /** The path of the routes, with a slash at both ends. */
  routesPath: string;
  /** Sets this app's cookies and sessions apart from those of another on the same host or store. */
  appIdentity: string;
  secrets: Secrets;
  store: Store;
  scope: string;
  resource: string | undefined;
  sessionSeconds: number;
  logoutAtIssuer: boolean;
  postLogoutRedirectUri: string | undefined;
  sendIdTokenHint: boolean;
  renderError: AuthOptions['renderError'];
}

export function resolveConfig(options: AuthOptions): Config {
  checkNames(options, AUTH_OPTIONS);
  const connection = resolveConnection(options);
  const clientId = text('clientId', options.clientId);
  const baseUrl = siteUrl('baseUrl', options.baseUrl);
  const { origin, pathname: routesPath } = new URL(`${baseUrl}/auth/`);
  const optionalUri = (name: 'resource' | 'postLogoutRedirectUri') =>
    options[name] === undefined ? undefined : absoluteUri(name, options[name]);
  return {
    ...connection,
    clientId,
    clientSecret: text('clientSecret', options.clientSecret),
    baseUrl,
    origin,
    routesPath,
    appIdentity: JSON.stringify([connection.issuer, clientId, baseUrl]),
    secrets: resolveSecrets(options.secret),
    store: resolveStore(options.store),
    scope: resolveScope(options.scope ?? 'email profile'),
    resource: optionalUri('resource'),
    sessionSeconds: wholeNumber('sessionSeconds', options.sessionSeconds ?? DEFAULT_SESSION_SECONDS),
    logoutAtIssuer: flag('logoutAtIssuer', options.logoutAtIssuer ?? true),
    postLogoutRedirectUri: optionalUri('postLogoutRedirectUri'),
    sendIdTokenHint: flag('sendIdTokenHint', options.sendIdTokenHint ?? false),
    renderError: optionalFunction('renderError', options.renderError),
  };
}

function resolveSecrets(value: unknown): Secrets {
  const checked = (secret: unknown): string => {
    if (typeof secret === 'string' && secret.length >= MIN_SECRET_LENGTH) return secret;
    throw invalidOption('secret', `needs ${MIN_SECRET_LENGTH} or more random characters; try: openssl rand -base64 32`);
  };
  const [current, ...older] = Array.isArray(value) ? (value as unknown[]) : [value];
  return [checked(current), ...older.map(checked)];
}

function resolveStore(store: Partial<Store> | null | undefined): Store {
  if (store === undefined) {
    if (process.env.NODE_ENV !== 'production') return developmentStore();
    throw invalidOption('store', 'is required under NODE_ENV=production, or each restart would sign everyone out');
  }
  if (!(['get', 'set', 'delete'] as const).every((method) => typeof store?.[method] === 'function')) {
    throw invalidOption('store', 'must have the methods get, set and delete, as a Keyv instance does');
  }
  return store as Store;
}

function resolveScope(value: unknown): string {
  const scopes = new Set(['openid', ...text('scope', value).trim().split(/ +/)]);
  if (![...scopes].every((scope) => SCOPE_TOKEN.test(scope))) {
    throw invalidOption('scope', 'must be ASCII scope names separated by spaces');
  }
  return [...scopes].join(' ');
}
