/**
 * Just enough of the Management API to arrange a test, independent of the SDK under test.
 * @param {string} serverUrl
 * @param {string} apiKey
 * @param {string} environmentId
 */
export function managementApi(serverUrl, apiKey, environmentId) {
  const environmentPath = `/environments/${environmentId}`;

  /**
   * Returns the parsed body, and throws on any status but 2xx.
   * @param {string} method
   * @param {string} path below `/management/v1`
   * @param {unknown} [body]
   * @returns {Promise<any>}
   */
  async function request(method, path, body) {
    const response = await fetch(`${serverUrl}/management/v1${path}`, {
      method,
      headers: {
        authorization: `Bearer ${apiKey}`,
        ...(body === undefined ? {} : { 'content-type': 'application/json' }),
      },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  return {
    environmentPath,
    request,
    /**
     * Every item of a list, across its pages.
     * @param {string} path
     */
    async listAll(path) {
      const items = [];
      const firstPage = `${path}${path.includes('?') ? '&' : '?'}limit=200`;
      for (let next = firstPage; ;) {
        const page = await request('GET', next);
        items.push(...page.data);
        if (!page.next_cursor) return items;
        next = `${firstPage}&cursor=${encodeURIComponent(page.next_cursor)}`;
      }
    },
    /** @param {Record<string, unknown>} [fields] */
    createClient: (fields) =>
      request('POST', `${environmentPath}/clients`, { name: 'Test app', type: 'confidential', ...fields }),
    /** @param {Record<string, unknown>} fields */
    createUser: (fields) => request('POST', `${environmentPath}/users`, fields),
    /**
     * @param {string} userId
     * @param {Record<string, unknown>} fields
     */
    updateUser: (userId, fields) => request('PATCH', `${environmentPath}/users/${userId}`, fields),
  };
}
