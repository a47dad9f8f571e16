/* global document, window */
import { Auth, AuthError } from './auth.js';

const MESSAGES = new Map([
  ['invalid_request', 'Check what you typed, and try again.'],
  ['invalid_code', 'That code is not right.'],
  ['invalid_challenge', 'That took too long. Start again.'],
  ['invalid_credential', 'That passkey was not accepted. Use your email address instead.'],
  ['reauthentication_required', 'Sign out and in again to add a passkey.'],
  ['forbidden', 'This account cannot sign in here.'],
  ['unauthorized', 'Your session has ended.'],
  ['invalid_grant', 'Your session has ended.'],
  ['NotAllowedError', 'The passkey prompt was closed.'],
  ['InvalidStateError', 'This device already has a passkey.'],
]);

const auth = new Auth(await (await fetch('/settings.json')).json());
/** The code that is awaited. @type {import('./auth.js').SentCode | undefined} */
let sent;
let busy = false;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (element(id));

/** @param {unknown} error */
function explain(error) {
  if (error instanceof AuthError && error.code === 'rate_limited') {
    // Zero means that this challenge has had too many wrong codes, and waiting does not help.
    if (error.retryAfter === 0) return 'Too many wrong codes. Start again.';
    return `Too many attempts. Try again in ${Math.ceil(error.retryAfter / 60)} min.`;
  }
  const cause = error instanceof AuthError ? error.code : /** @type {Error} */ (error).name;
  return MESSAGES.get(cause ?? '') ?? `Something went wrong (${error}).`;
}

async function loadAccount() {
  const { email, passkeys } = await auth.account();
  element('who').textContent = email;
  const items = passkeys.map(({ name }) => Object.assign(document.createElement('li'), { textContent: name }));
  element('passkeys').replaceChildren(...items);
}

function showScreen() {
  const screen = element(auth.signedIn ? 'account' : sent ? 'code-form' : 'email-form');
  if (!screen.hidden) return;
  for (const id of ['email-form', 'code-form', 'account']) element(id).hidden = id !== screen.id;
  (screen.querySelector('input') ?? screen.querySelector('button'))?.focus();
}

/**
 * Runs one action at a time, so that autofill followed by Enter sends a code once.
 * @param {string} id
 * @param {'click' | 'submit'} type
 * @param {() => Promise<string | void>} action may return something to tell the person
 */
function on(id, type, action) {
  element(id).addEventListener(type, async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    element('status').textContent = '';
    try {
      const notice = await action();
      if (auth.signedIn) await loadAccount();
      element('status').textContent = notice ?? '';
    } catch (error) {
      element('status').textContent = explain(error);
    }
    busy = false;
    showScreen();
  });
}

on('email-form', 'submit', async () => {
  sent = await auth.sendCode(input('email').value);
  element('code-hint').textContent = `We sent ${sent.code_length} digits to ${input('email').value}.`;
  input('code').value = '';
});
on('code-form', 'submit', async () => {
  if (sent) await auth.signInWithCode(sent, input('code').value);
  sent = undefined;
});
on('resend', 'click', async () => {
  if (sent) await auth.resendCode(sent);
  return 'We sent the code again.';
});
on('start-again', 'click', async () => (sent = undefined));
on('use-passkey', 'click', () => auth.signInWithPasskey());
on('add-passkey', 'click', () => auth.addPasskey().then(() => 'Next time, sign in with your passkey.'));
on('sign-out', 'click', () => auth.signOut());

for (const id of ['use-passkey', 'add-passkey']) {
  element(id).hidden = !window.PublicKeyCredential?.parseRequestOptionsFromJSON;
}
showScreen();
