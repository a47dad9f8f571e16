export interface Page<Item> {
  data: Item[];
  /** The `cursor` of the next page, or null on the last. */
  next_cursor: string | null;
}

/**
 * A list. `await` gives one page, and `for await` every item from there on.
 * A page is requested only when it is needed.
 */
export class ListPromise<Item> implements Promise<Page<Item>>, AsyncIterable<Item> {
  readonly [Symbol.toStringTag] = 'ListPromise';
  readonly #fetchPage: (cursor?: string) => Promise<Page<Item>>;
  #firstPage: Promise<Page<Item>> | undefined;

  constructor(fetchPage: (cursor?: string) => Promise<Page<Item>>) {
    this.#fetchPage = fetchPage;
  }

  async *pages(): AsyncGenerator<Page<Item>, void> {
    let page = await this.#first();
    yield page;
    while (page.next_cursor) {
      page = await this.#fetchPage(page.next_cursor);
      yield page;
    }
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item, void> {
    for await (const page of this.pages()) yield* page.data;
  }

  /** Every item of every page. */
  async toArray(): Promise<Item[]> {
    const items = [];
    for await (const page of this.pages()) items.push(...page.data);
    return items;
  }

  then<Fulfilled = Page<Item>, Rejected = never>(
    onFulfilled?: ((page: Page<Item>) => Fulfilled | PromiseLike<Fulfilled>) | null,
    onRejected?: ((reason: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Fulfilled | Rejected> {
    return this.#first().then(onFulfilled, onRejected);
  }

  catch<Rejected = never>(
    onRejected?: ((reason: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Page<Item> | Rejected> {
    return this.#first().catch(onRejected);
  }

  finally(onFinally?: (() => void) | null): Promise<Page<Item>> {
    return this.#first().finally(onFinally);
  }

  #first(): Promise<Page<Item>> {
    return (this.#firstPage ??= this.#fetchPage());
  }
}
