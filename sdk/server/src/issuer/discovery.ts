import * as oauth from 'oauth4webapi';
import type { Connection } from '../connection.js';
import { withRetries } from './retry.js';
import { libraryOptions, validated } from './transport.js';

const NEEDED_ENDPOINTS = ['authorization_endpoint', 'token_endpoint', 'jwks_uri'] as const;

export type Metadata = oauth.AuthorizationServer & Record<(typeof NEEDED_ENDPOINTS)[number], string>;

/** Discovers on first use, so that an app can start while the issuer is down. A failure is not remembered. */
export function lazyDiscovery(connection: Connection): () => Promise<Metadata> {
  let metadata: Promise<Metadata> | undefined;
  return () =>
    (metadata ??= discover(connection).catch((error: unknown) => {
      metadata = undefined;
      throw error;
    }));
}

async function discover(connection: Connection): Promise<Metadata> {
  const issuer = new URL(connection.issuer);
  const response = await withRetries(() => oauth.discoveryRequest(issuer, libraryOptions(connection)));
  return validated(`discovery document (is "issuer" exactly ${connection.issuer}?)`, async () => {
    const metadata = await oauth.processDiscoveryResponse(issuer, response);
    for (const name of NEEDED_ENDPOINTS) {
      const url = metadata[name] ?? '';
      if (!URL.canParse(url) || ![issuer.protocol, 'https:'].includes(new URL(url).protocol)) {
        throw new Error(`it has no usable ${name}`);
      }
    }
    return metadata as Metadata;
  });
}
