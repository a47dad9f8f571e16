import { parse, serialize } from 'cookie';
import type { Config } from './config.js';
import { readHeader, type HasHeaders } from './headers.js';
import { digest, isRandomId } from './sealer.js';

const readAll = (request: HasHeaders) => parse(readHeader(request, 'cookie'), { decode: (value) => value });

/**
 * The app's two kinds of cookie, each holding only a random value. The session cookie names a session.
 * A binding cookie exists while a sign-in is under way, and ties it to this browser.
 */
export class Cookies {
  private readonly secure: boolean;
  private readonly sessionName: string;

  constructor(private readonly config: Config) {
    this.secure = config.origin.startsWith('https:');
    // Cookies ignore ports, so two apps on localhost need different names.
    this.sessionName = `${this.secure ? '__Host-' : ''}auth_${digest(config.appIdentity).slice(0, 8)}`;
  }

  sessionId(request: HasHeaders): string | undefined {
    const id = readAll(request)[this.sessionName];
    return isRandomId(id) ? id : undefined;
  }

  bindings(request: HasHeaders): string[] {
    return Object.entries(readAll(request)).flatMap(([name, value]) =>
      isRandomId(value) && name === this.bindingName(value) ? [value] : [],
    );
  }

  setSession(id: string): string {
    return this.header(this.sessionName, id, this.config.sessionSeconds);
  }

  clearSession(): string {
    return this.header(this.sessionName, '', 0);
  }

  setBinding(binding: string, seconds: number): string {
    return this.header(this.bindingName(binding), binding, seconds);
  }

  clearBindings(bindings: string[]): string[] {
    return bindings.map((binding) => this.header(this.bindingName(binding), '', 0));
  }

  /** Tabs that start at the same instant each make a binding, and must not overwrite one another's. */
  private bindingName(binding: string): string {
    return `${this.sessionName}_login_${binding.slice(0, 6)}`;
  }

  private header(name: string, value: string, maxAge: number): string {
    return serialize(name, value, { maxAge, path: '/', httpOnly: true, secure: this.secure, sameSite: 'lax' });
  }
}
