import { findProgram } from './process.js';

/** Launches the system's Chromium, or the one that `CHROMIUM_BIN` names, without its background traffic. */
export async function launchChromium() {
  const executablePath = process.env.CHROMIUM_BIN ?? findProgram('chromium', 'chromium-browser', 'google-chrome');
  // Playwright is slow to load, and most test files need no browser.
  const { chromium } = await import('playwright-core');
  return chromium.launch({
    executablePath,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}
