// Conveniences for the console. Every page works without them.

/** The server's limit on a form's body. */
const MAX_FORM_BYTES = 1024 * 1024;
const COPIED_FOR_MS = 2000;

/** @param {string} selector @returns {HTMLElement[]} */
const all = (selector) => Array.from(document.querySelectorAll(selector));

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (document.getElementById(name));

/**
 * Calls `update` now, and whenever the field changes.
 * @param {string} name
 * @param {(value: string) => void} update
 */
function watch(name, update) {
  const run = () => update(field(name).value.trim());
  field(name).addEventListener('input', run);
  run();
}

/** @param {HTMLElement} source */
function addCopyButton(source) {
  const { copy = '', copied = '' } = document.body.dataset;
  const button = Object.assign(document.createElement('button'), {
    type: 'button',
    className: 'copy',
    textContent: copy,
  });
  button.setAttribute('aria-live', 'polite');
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(source.textContent ?? '');
    } catch {
      // Plain http has no clipboard; selected text can still be copied by hand.
      getSelection()?.selectAllChildren(source);
      return;
    }
    button.textContent = copied;
    setTimeout(() => (button.textContent = copy), COPIED_FOR_MS);
  });
  (source.closest('pre') ?? source).after(button);
}

function showLocalTimes() {
  const { lang } = document.documentElement;
  const locale = navigator.languages.find((tag) => tag.startsWith(lang)) ?? lang;
  const exact = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'medium' });
  const brief = new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });
  for (const time of document.querySelectorAll('time')) {
    time.title = time.dateTime;
    time.textContent = (time.closest('.chart') ? brief : exact).format(new Date(time.dateTime));
  }
  for (const title of all('.plot title')) {
    title.textContent = (title.textContent ?? '').replace(/^\S+/, (start) => brief.format(new Date(start)));
  }
}

/** @param {HTMLElement} menu */
function closeWhenLeft(menu) {
  /** @param {Event} event */
  const closeIfOutside = (event) => event.composedPath().includes(menu) || menu.removeAttribute('open');
  document.addEventListener('click', closeIfOutside);
  document.addEventListener('focusin', closeIfOutside);
  menu.addEventListener('keydown', (event) => {
    if (event.key !== 'Escape') return;
    menu.removeAttribute('open');
    menu.querySelector('summary')?.focus();
  });
}

/**
 * On a phone the navigation scrolls sideways.
 * @param {HTMLElement} link
 */
function centreTab(link) {
  const tabs = /** @type {HTMLElement} */ (link.closest('ul'));
  tabs.scrollLeft = link.offsetLeft - (tabs.clientWidth - link.offsetWidth) / 2;
}

/**
 * Black or white, whichever contrasts more by WCAG's measure, as the server chooses for the real page.
 * @param {string} color as #rrggbb
 */
function textColorOn(color) {
  const [red, green, blue] = [1, 3, 5].map((start) => {
    const channel = parseInt(color.slice(start, start + 2), 16) / 255;
    return channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4;
  });
  const luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  return (luminance + 0.05) / 0.05 > 1.05 / (luminance + 0.05) ? '#000' : '#fff';
}

/** @param {HTMLElement} preview */
function previewBranding(preview) {
  watch('branding.display_name', (name) => {
    all('#preview-name')[0].textContent = name || (preview.dataset.name ?? '');
  });
  watch('branding.primary_color', (color) => {
    const isValid = /^#[0-9a-f]{6}$/i.test(color);
    preview.style.setProperty('--brand', isValid ? color : null);
    preview.style.setProperty('--on-brand', isValid ? textColorOn(color) : null);
  });
}

/**
 * A field that holds a value stays in view: it is sent, and may be refused.
 * @param {HTMLElement} row
 */
function showOnlyForApple(row) {
  const input = field(row.dataset.field ?? '');
  if (field('type')) watch('type', (type) => (row.hidden = type !== 'apple' && !input.value));
  // An existing provider has no type to choose, and has these values only if it is Apple's.
  else row.hidden = !input.value && !input.hasAttribute('aria-invalid');
}

/**
 * Reads a file into the text area, where it can be checked before it is sent.
 * @param {HTMLElement} picker
 */
function enableFilePicker(picker) {
  const { into = '', undecodable = '', tooLarge = '' } = picker.dataset;
  const [chooser, encoding] = /** @type {NodeListOf<HTMLInputElement>} */ (picker.querySelectorAll('input, select'));
  const status = /** @type {HTMLElement} */ (picker.querySelector('[role=status]'));
  const textArea = field(into);
  const form = /** @type {HTMLFormElement} */ (textArea.form);

  function fits() {
    // A form sends each line break as CR LF.
    const pairs = Array.from(new FormData(form), ([name, value]) => [name, String(value).replace(/\r?\n/g, '\r\n')]);
    return new URLSearchParams(pairs).toString().length <= MAX_FORM_BYTES;
  }

  /** @param {File} file @returns {Promise<string>} what is wrong with it, if anything */
  async function load(file) {
    textArea.value = '';
    // UTF-16 takes up to twice the bytes that are sent.
    if (file.size > 2 * MAX_FORM_BYTES) return tooLarge;
    try {
      textArea.value = new TextDecoder(encoding.value, { fatal: true }).decode(await file.arrayBuffer());
    } catch {
      return undecodable;
    }
    return fits() ? '' : tooLarge;
  }

  picker.addEventListener('change', async () => {
    if (chooser.files?.[0]) status.textContent = await load(chooser.files[0]);
  });
  form.addEventListener('submit', (event) => {
    status.textContent = fits() ? '' : tooLarge;
    if (status.textContent) event.preventDefault();
  });
  picker.hidden = false;
}

showLocalTimes();
all('[data-copyable]').forEach(addCopyButton);
all('.menu').forEach(closeWhenLeft);
all('.sidebar li [aria-current]').forEach(centreTab);
all('#preview').forEach(previewBranding);
all('[data-field=apple_team_id], [data-field=apple_key_id]').forEach(showOnlyForApple);
all('.file-picker').forEach(enableFilePicker);
all('[aria-invalid]')[0]?.focus();
