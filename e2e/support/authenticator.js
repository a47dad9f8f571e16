/**
 * Gives a page Chromium's virtual authenticator, as a device with a fingerprint reader.
 * While it is attended and holds a passkey, it answers an autofill request by itself.
 * @param {import('playwright-core').Page} page
 */
export async function addAuthenticator(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('WebAuthn.enable');
  const { authenticatorId } = await devtools.send('WebAuthn.addVirtualAuthenticator', {
    options: {
      protocol: 'ctap2',
      transport: 'internal',
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  return {
    credentials: async () => (await devtools.send('WebAuthn.getCredentials', { authenticatorId })).credentials,
    /** Makes room: it holds only three passkeys. */
    clear: () => devtools.send('WebAuthn.clearCredentials', { authenticatorId }),
    /** @param {boolean} enabled while false, a prompt stays open */
    setAttended: (enabled) => devtools.send('WebAuthn.setAutomaticPresenceSimulation', { authenticatorId, enabled }),
    /** @param {boolean} isUserVerified while false, a prompt ends in NotAllowedError, as a cancelled one does */
    setConsenting: (isUserVerified) => devtools.send('WebAuthn.setUserVerified', { authenticatorId, isUserVerified }),
  };
}

/**
 * Lists how each passkey prompt was opened from now on: `conditional` for autofill, else `modal`.
 * @param {import('playwright-core').Page} page
 */
export async function recordPrompts(page) {
  /** @type {string[]} */
  const prompts = [];
  page.on('console', (message) => message.type() === 'debug' && prompts.push(message.text()));
  await page.addInitScript(() => {
    const get = navigator.credentials.get.bind(navigator.credentials);
    navigator.credentials.get = (options) => {
      console.debug(options?.mediation ?? 'modal');
      return get(options);
    };
  });
  return prompts;
}
