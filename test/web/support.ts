import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { COVEY } from '../support/session.ts';

export const CHROMIUM_PATH = '/usr/bin/chromium';
export const isChromiumMissing = !existsSync(CHROMIUM_PATH);
export const PHONE_CONTEXT_OPTIONS = {
  viewport: { width: 390, height: 844 },
  deviceScaleFactor: 2,
  isMobile: true,
  hasTouch: true,
};

export async function startWeb(session, args = ['--port', '0']) {
  const child = spawn(COVEY, ['web', ...args], { env: session.env, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill());
  const startupOutput = String(await once(child.stdout, 'data'));
  const getLink = async (...flags) => (await session.runCli(['web', 'link', ...flags])).stdout.trim();
  return { child, startupOutput, origin: /https?:\S+\d/.exec(startupOutput)[0], getLink };
}

/** Opens `link` in a browser that can reach only the loopback address. */
export async function openPage(session, link, options = PHONE_CONTEXT_OPTIONS) {
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server'];
  const browser = await chromium.launch({ executablePath: CHROMIUM_PATH, args, env: session.env });
  onTestFinished(() => browser.close());
  const page = await (await browser.newContext(options)).newPage();
  const pageErrors = [];
  page.on('pageerror', (error) => pageErrors.push(error.message));
  page.on('console', (message) => message.text().includes('Content Security') && pageErrors.push(message.text()));
  await page.goto(link);
  return { page, pageErrors };
}
