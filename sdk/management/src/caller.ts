import { attempt } from './attempt.js';
import { isRecord } from './check.js';
import { resolveCallOptions, type RequestOptions, type Settings, type WriteOptions } from './options.js';
import { ListPromise, type Page } from './pagination.js';
import { isReplay, requestIdOf, type Expected } from './reply.js';
import { prepareRequest, type Call } from './request.js';
import { withRetries } from './retry.js';

export interface WithResponse<Data> {
  data: Data;
  status: number;
  headers: Headers;
  /** The id of the request that had the effect: on a replay, the first one's. */
  requestId: string | undefined;
  /** Whether this is the stored answer to an earlier request with the same key. */
  replayed: boolean;
}

export interface ApiPromise<Data> extends Promise<Data> {
  /** The same call's result, with what the server said around it. */
  withResponse(): Promise<WithResponse<Data>>;
}

/** What the generated methods call: one function for each kind of reply. */
export class Caller {
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  json<Data>(call: Call, options?: WriteOptions): ApiPromise<Data> {
    return toApiPromise(this.#send<Data>(call, 'json', options));
  }

  noContent(call: Call, options?: WriteOptions): ApiPromise<void> {
    return toApiPromise(this.#send<undefined>(call, 'no content', options));
  }

  list<Item>(call: Call, options?: RequestOptions): ListPromise<Item> {
    // Copied, because a cursor is good only with the filters that it came from.
    const query = isRecord(call.query) ? { ...call.query } : call.query;
    return new ListPromise((cursor) =>
      this.json<Page<Item>>({ ...call, query: cursor === undefined ? query : { ...query, cursor } }, options),
    );
  }

  async #send<Data>(call: Call, expected: Expected, options: WriteOptions = {}): Promise<WithResponse<Data>> {
    const policy = resolveCallOptions(options, this.#settings.policy);
    const { signal, idempotencyKey } = options;
    const request = prepareRequest(this.#settings, call, idempotencyKey);
    const attemptOptions = { fetch: this.#settings.fetch, expected, timeoutMs: policy.timeoutMs, signal };
    const { data, response } = await withRetries(request, policy, signal, () => attempt(request, attemptOptions));
    const { status, headers } = response;
    return { data: data as Data, status, headers, requestId: requestIdOf(headers), replayed: isReplay(headers) };
  }
}

function toApiPromise<Data>(result: Promise<WithResponse<Data>>): ApiPromise<Data> {
  const data = result.then((reply) => reply.data);
  return Object.assign(data, { withResponse: () => data.then(() => result) });
}
