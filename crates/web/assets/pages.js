// Enhances the sign-in and account pages. Everything but passkeys works without it.
// Texts and URLs come from data- attributes, so this file knows no language and no route.

const SUBMIT_GUARD_MS = 15_000;
const REQUEST_TIMEOUT_MS = 30_000;
// A challenge lasts ten minutes. Renewals are bounded so that a forgotten tab goes quiet.
const AUTOFILL_RENEW_MS = 8 * 60_000;
const AUTOFILL_MAX_RENEWALS = 6;
const AUTOFILL_MAX_RETRIES = 2;

// Which data- attribute of the status element explains a DOMException or a problem code.
const MESSAGES = new Map([
  ["NotAllowedError", "cancelled"],
  ["AbortError", "cancelled"],
  ["InvalidStateError", "exists"],
  ["already_exists", "exists"],
  ["invalid_credential", "refused"],
  ["invalid_challenge", "expired"],
  ["rate_limited", "limited"],
  ["reauthentication_required", "stale"],
]);

// aria-disabled, because `disabled` would take the keyboard focus away.
function setBusy(button, busy) {
  if (busy) button.setAttribute("aria-disabled", "true");
  else button.removeAttribute("aria-disabled");
}

function isBusy(button) {
  return button.hasAttribute("aria-disabled");
}

// Autofill followed by Enter would otherwise send a code twice.
function guardSubmits() {
  for (const form of document.forms) {
    const button = form.querySelector("[type=submit]");
    if (!button) continue;
    let timer;
    form.addEventListener("submit", (event) => {
      if (isBusy(button)) return event.preventDefault();
      setBusy(button, true);
      // A stopped navigation, or a redirect to a native app, leaves this page in place.
      clearTimeout(timer);
      timer = setTimeout(() => setBusy(button, false), SUBMIT_GUARD_MS);
    });
  }
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    for (const button of document.querySelectorAll("button[aria-disabled]")) setBusy(button, false);
  });
}

function localiseTimes() {
  const lang = document.documentElement.lang;
  // Keeps the browser's region (en-GB) where it speaks the page's language.
  const locale = navigator.languages.find((tag) => tag.split("-")[0] === lang) ?? lang;
  for (const time of document.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    if (Number.isNaN(date.getTime())) continue;
    const timeStyle = "withTime" in time.dataset ? "short" : undefined;
    time.textContent = date.toLocaleString(locale, { dateStyle: "medium", timeStyle });
  }
}

// WebAuthn's JSON forms are converted by hand: older browsers lack the parse functions,
// and some password managers return credentials whose toJSON throws.

function decode(text) {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return Uint8Array.from(binary, (character) => character.charCodeAt(0));
}

function encode(data) {
  if (!data) return undefined;
  const bytes = ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function parseOptions(json) {
  const options = { ...json, challenge: decode(json.challenge) };
  if (json.user) options.user = { ...json.user, id: decode(json.user.id) };
  for (const list of ["allowCredentials", "excludeCredentials"]) {
    options[list] = json[list]?.map((entry) => ({ ...entry, id: decode(entry.id) }));
  }
  return options;
}

// For accessors that a browser may lack or a password manager may break.
function optional(read) {
  try {
    return read() ?? undefined;
  } catch {
    return undefined;
  }
}

function credentialToJSON(credential) {
  const { response } = credential;
  const fields = response.attestationObject
    ? {
        attestationObject: encode(response.attestationObject),
        authenticatorData: optional(() => encode(response.getAuthenticatorData())),
        publicKey: optional(() => encode(response.getPublicKey())),
        publicKeyAlgorithm: optional(() => response.getPublicKeyAlgorithm()),
        transports: optional(() => response.getTransports()) ?? [],
      }
    : {
        authenticatorData: encode(response.authenticatorData),
        signature: encode(response.signature),
        userHandle: encode(response.userHandle) || undefined,
      };
  return {
    id: credential.id,
    rawId: encode(credential.rawId),
    type: credential.type,
    authenticatorAttachment: optional(() => credential.authenticatorAttachment),
    clientExtensionResults: optional(() => credential.getClientExtensionResults()) ?? {},
    response: { clientDataJSON: encode(response.clientDataJSON), ...fields },
  };
}

// A refusal throws an error named after the problem's code, as DOMExceptions are after their cause.
async function post(url, body) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout?.(REQUEST_TIMEOUT_MS),
  });
  const reply = await response.json().catch(() => ({}));
  if (response.ok) return reply;
  throw Object.assign(new Error(`HTTP ${response.status}`), { name: reply.code ?? "Error" });
}

function showFailure(status, error) {
  status.textContent = status.dataset[MESSAGES.get(error?.name)] ?? status.dataset.failed;
}

async function supports(check) {
  try {
    return (await PublicKeyCredential[check]()) === true;
  } catch {
    return false;
  }
}

function setUpSignIn(button, status) {
  const { start, verify, csrf, flow } = button.dataset;
  const email = document.getElementById("email");
  let autofill;
  let renewal;
  let renewals = 0;
  let retries = 0;

  async function prompt(request) {
    const { challenge_id, options } = await post(start, { csrf, flow });
    if (request?.signal.aborted) throw new DOMException("Superseded", "AbortError");
    const credential = await navigator.credentials.get({ publicKey: parseOptions(options), ...request });
    if (!credential) throw new DOMException("No passkey chosen", "NotAllowedError");
    return { challenge_id, credential: credentialToJSON(credential) };
  }

  async function finish(answer) {
    const { redirect_to } = await post(verify, { csrf, flow, ...answer });
    location.assign(redirect_to);
  }

  function begin() {
    stopAutofill();
    status.textContent = "";
    setBusy(button, true);
  }

  function fail(error) {
    setBusy(button, false);
    showFailure(status, error);
    email.focus();
  }

  // A browser allows one WebAuthn request at a time.
  function stopAutofill() {
    clearTimeout(renewal);
    autofill?.abort();
  }

  async function startAutofill() {
    stopAutofill();
    autofill = new AbortController();
    const { signal } = autofill;
    if (!(await supports("isConditionalMediationAvailable")) || signal.aborted) return;
    renewal = setTimeout(renewals++ < AUTOFILL_MAX_RENEWALS ? startAutofill : stopAutofill, AUTOFILL_RENEW_MS);

    // Until a passkey is chosen nobody has asked for anything, so a failure stays silent.
    const answer = await prompt({ mediation: "conditional", signal }).catch(() => undefined);
    if (!answer || signal.aborted) return;
    begin();
    try {
      await finish(answer);
    } catch (error) {
      fail(error);
      // Bounded, since an authenticator that answers by itself would loop.
      if (retries++ < AUTOFILL_MAX_RETRIES) startAutofill();
    }
  }

  button.addEventListener("click", async () => {
    if (isBusy(button)) return;
    begin();
    try {
      await finish(await prompt());
    } catch (error) {
      fail(error);
      startAutofill();
    }
  });
  email.form.addEventListener("submit", stopAutofill);
  addEventListener("pagehide", stopAutofill);
  addEventListener("pageshow", (event) => event.persisted && startAutofill());
  startAutofill();
}

function setUpRegistration(button, status) {
  const { start, finish, csrf, thenSubmit, thenVisit, reauthenticate } = button.dataset;
  button.addEventListener("click", async () => {
    if (isBusy(button)) return;
    status.textContent = "";
    setBusy(button, true);
    try {
      const { challenge_id, options } = await post(start, { csrf });
      const credential = await navigator.credentials.create({ publicKey: parseOptions(options) });
      if (!credential) throw new DOMException("No passkey created", "NotAllowedError");
      await post(finish, { csrf, challenge_id, credential: credentialToJSON(credential) });
      // A click passes through the guard against double submits; submit() would not.
      if (thenSubmit) document.getElementById(thenSubmit).querySelector("[type=submit]").click();
      else location.assign(thenVisit);
    } catch (error) {
      setBusy(button, false);
      if (reauthenticate && error?.name === "reauthentication_required") location.assign(reauthenticate);
      else showFailure(status, error);
    }
  });
}

async function setUpPasskeys() {
  for (const element of document.querySelectorAll("[data-needs-webauthn]")) element.hidden = false;
  for (const element of document.querySelectorAll("[data-without-webauthn]")) element.hidden = true;

  const status = document.getElementById("passkey-status");
  const signIn = document.getElementById("passkey-sign-in");
  if (signIn) setUpSignIn(signIn, status);
  const add = document.getElementById("passkey-add");
  if (add) setUpRegistration(add, status);

  const capable = document.querySelector("input[name=passkey_capable]");
  if (capable && (await supports("isUserVerifyingPlatformAuthenticatorAvailable"))) capable.value = "1";
}

guardSubmits();
if (window.PublicKeyCredential && navigator.credentials) setUpPasskeys();
localiseTimes();
