import * as oauth from 'oauth4webapi';
import type { Config } from '../config.js';
import { AuthError } from '../errors.js';
import { userFromClaims, type User } from '../user.js';
import { lazyDiscovery, type Metadata } from './discovery.js';
import { isRateLimited, withRetries } from './retry.js';
import { tokensFromReply, type Tokens } from './tokens.js';
import { isErrorCode, libraryOptions, validated } from './transport.js';

export interface Grant {
  user: User;
  tokens: Tokens;
}

/** What ties a code to the authorize request that asked for it. */
export interface Proofs {
  nonce: string;
  codeVerifier: string;
}

/** The OpenID Connect requests, each with the retries that are safe for it. */
export class IssuerClient {
  private readonly metadata: () => Promise<Metadata>;
  private readonly client: oauth.Client;
  private readonly authentication: oauth.ClientAuth;
  private readonly redirectUri: string;

  constructor(private readonly config: Config) {
    this.metadata = lazyDiscovery(config);
    this.client = { client_id: config.clientId };
    this.authentication = oauth.ClientSecretBasic(config.clientSecret);
    this.redirectUri = `${config.baseUrl}/auth/callback`;
  }

  async authorizeUrl(state: string, proofs: Proofs, hints: Record<string, string>): Promise<string> {
    return withQuery((await this.metadata()).authorization_endpoint, {
      ...hints,
      response_type: 'code',
      client_id: this.config.clientId,
      redirect_uri: this.redirectUri,
      scope: this.config.scope,
      resource: this.config.resource,
      state,
      nonce: proofs.nonce,
      code_challenge: await oauth.calculatePKCECodeChallenge(proofs.codeVerifier),
      code_challenge_method: 'S256',
    });
  }

  /** Checks who sent the callback (RFC 9207) and that it has a code. Its `state` is the caller's to check. */
  async checkCallback(query: URLSearchParams): Promise<URLSearchParams> {
    const metadata = await this.metadata();
    try {
      const checked = oauth.validateAuthResponse(metadata, this.client, query, query.get('state') ?? '');
      if (checked.getAll('code').length === 1 && checked.get('code')) return checked;
    } catch (error) {
      if (error instanceof oauth.AuthorizationResponseError && isErrorCode(error.error)) {
        throw new AuthError(error.error, `the issuer refused the sign-in: ${error.error}`);
      }
    }
    throw new AuthError('invalid_callback', 'the callback has no code, or does not come from the issuer');
  }

  /** A code works once, and a second use revokes the first. Only a 429 proves that it is still unused. */
  async exchangeCode(callback: URLSearchParams, { nonce, codeVerifier }: Proofs): Promise<Grant> {
    const metadata = await this.metadata();
    const { client, authentication, redirectUri } = this;
    const options = this.tokenOptions();
    const { response, sentAt } = await withRetries(
      timed(() =>
        oauth.authorizationCodeGrantRequest(
          metadata,
          client,
          authentication,
          callback,
          redirectUri,
          codeVerifier,
          options,
        ),
      ),
      isRateLimited,
    );
    return validated('reply to the code exchange', async () => {
      const reply = await oauth.processAuthorizationCodeResponse(metadata, client, response, { expectedNonce: nonce });
      const claims = oauth.getValidatedIdTokenClaims(reply);
      if (!claims) throw new Error('it has no ID token');
      return { user: userFromClaims(claims), tokens: this.tokens(reply, sentAt) };
    });
  }

  /** Safe to repeat, since a confidential Client's refresh token does not rotate. */
  async refresh(refreshToken: string, previous: Grant): Promise<Grant> {
    const metadata = await this.metadata();
    const { response, sentAt } = await withRetries(
      timed(() =>
        oauth.refreshTokenGrantRequest(metadata, this.client, this.authentication, refreshToken, this.tokenOptions()),
      ),
    );
    return validated('reply to a refresh', async () => {
      const reply = await oauth.processRefreshTokenResponse(metadata, this.client, response);
      const claims = oauth.getValidatedIdTokenClaims(reply);
      if (claims && claims.sub !== previous.user.sub) throw new Error('it is about another person');
      const kept = { refresh_token: refreshToken, id_token: previous.tokens.idToken };
      return {
        user: claims ? userFromClaims(claims) : previous.user,
        tokens: this.tokens({ ...kept, ...reply }, sentAt),
      };
    });
  }

  /** Resolves with whether the issuer confirmed it. The tokens are already forgotten, so a failure is only reported. */
  async revoke({ refreshToken, accessToken }: Tokens): Promise<boolean> {
    try {
      await validated('revocation endpoint', async () => {
        const metadata = await this.metadata();
        const token = refreshToken ?? accessToken;
        const options = libraryOptions(this.config);
        await withRetries(() => oauth.revocationRequest(metadata, this.client, this.authentication, token, options));
      });
      return true;
    } catch (error) {
      this.config.report(error as AuthError);
      return false;
    }
  }

  async logoutUrl({ idToken }: Tokens): Promise<string | undefined> {
    const endpoint = (await this.metadata()).end_session_endpoint;
    if (endpoint === undefined) return undefined;
    return withQuery(endpoint, {
      client_id: this.config.clientId,
      id_token_hint: this.config.sendIdTokenHint ? idToken : undefined,
      post_logout_redirect_uri: this.config.postLogoutRedirectUri,
    });
  }

  private tokenOptions(): oauth.TokenEndpointRequestOptions {
    const { resource } = this.config;
    return { ...libraryOptions(this.config), additionalParameters: resource ? { resource } : undefined };
  }

  /** The ID token's only later use is as a sign-out hint; left out, it halves what each request decrypts. */
  private tokens(reply: oauth.TokenEndpointResponse, sentAt: number): Tokens {
    return tokensFromReply(this.config.sendIdTokenHint ? reply : { ...reply, id_token: undefined }, sentAt);
  }
}

/** A lifetime counts from the request, because the reply may have been slow. */
function timed(request: () => Promise<Response>): () => Promise<{ sentAt: number; response: Response }> {
  return async () => ({ sentAt: Date.now(), response: await request() });
}

function withQuery(endpoint: string, parameters: Record<string, string | undefined>): string {
  const url = new URL(endpoint);
  for (const [name, value] of Object.entries(parameters)) if (value !== undefined) url.searchParams.set(name, value);
  return url.href;
}
