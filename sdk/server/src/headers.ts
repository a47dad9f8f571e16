type HeaderReader = Pick<Headers, 'get'>;

/** A Web `Request`, Node's or Express's request, or `{ headers }`. */
export interface HasHeaders {
  headers: HeaderReader | Record<string, string | string[] | undefined>;
}

export function readHeader({ headers }: HasHeaders, name: 'cookie' | 'authorization' | 'accept'): string {
  if (typeof headers.get === 'function') return (headers as HeaderReader).get(name) ?? '';
  const value = (headers as Record<string, unknown>)[name];
  return typeof value === 'string' ? value : '';
}
