import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { expect, test } from 'vitest';

const sourceDirectory = resolve(import.meta.dirname, '../src');
const FRONT_END_IMPORTS = ['base', 'protocol', 'client', 'config', 'screen', 'host', 'terminal', 'detect'];
const ALLOWED_IMPORTS = {
  base: [],
  protocol: ['base'],
  core: ['base', 'protocol'],
  screen: ['base', 'protocol'],
  detect: ['base', 'protocol', 'screen'],
  config: ['base', 'protocol', 'screen'],
  host: ['base', 'protocol', 'screen', 'detect'],
  terminal: ['base', 'protocol', 'screen'],
  server: ['base', 'protocol', 'core', 'screen', 'detect', 'config', 'host', 'terminal'],
  client: ['base', 'protocol'],
  cli: FRONT_END_IMPORTS,
  tui: FRONT_END_IMPORTS,
  web: FRONT_END_IMPORTS,
  mcp: FRONT_END_IMPORTS,
  tmux: FRONT_END_IMPORTS,
  queue: FRONT_END_IMPORTS,
};
const PURE_LAYERS = ['base', 'core', 'screen', 'detect'];

const getLayer = (file) => relative(sourceDirectory, file).split('/')[0];
const imports = readdirSync(sourceDirectory, { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.ts') && name !== 'main.ts')
  .flatMap((name) => {
    const file = join(sourceDirectory, name);
    const targets = readFileSync(file, 'utf8').matchAll(/(?:\bfrom |\bimport\(|^import )'([^']+)'/gm);
    return [...targets].map(([, target]) => ({ name, layer: getLayer(file), file, target }));
  });

test('every directory imports only its allowed layers', () => {
  const internalImports = imports.filter(({ target }) => target.startsWith('.') && !target.endsWith('/package.json'));
  const violations = internalImports.filter(({ layer, file, target }) => {
    const targetLayer = getLayer(resolve(dirname(file), target));
    return targetLayer !== layer && !ALLOWED_IMPORTS[layer]?.includes(targetLayer);
  });
  expect(internalImports.length).toBeGreaterThan(0);
  expect(violations.map(({ name, target }) => `${name} imports ${target}`)).toEqual([]);
});

test('pure layers touch no files, processes or sockets', () => {
  const violations = imports.filter(
    ({ layer, target }) => PURE_LAYERS.includes(layer) && /^node:(fs|net|child_|tty|os)/.test(target),
  );
  expect(violations.map(({ name, target }) => `${name} imports ${target}`)).toEqual([]);
});

const SERVER_CORE = ['pane', 'session', 'rpc', 'persistence'];
const MAX_CYCLE_SIZE = 12;

/** Edges between server files, type imports included. */
const serverImports = imports
  .filter(({ layer, target }) => layer === 'server' && target.startsWith('.'))
  .map(({ name, file, target }) => ({ name, target: relative(sourceDirectory, resolve(dirname(file), target)) }))
  .filter(({ target }) => target.startsWith('server/'));

test("the server's core directories import no feature", () => {
  const isCore = (name) => SERVER_CORE.includes(name.split('/')[1]);
  const coreImports = serverImports.filter(({ name }) => isCore(name));
  expect(new Set(coreImports.map(({ name }) => name.split('/')[1]))).toEqual(new Set(SERVER_CORE));
  expect(coreImports.filter(({ target }) => !isCore(target))).toEqual([]);
});

test(`no import cycle has more than ${MAX_CYCLE_SIZE} server files`, () => {
  const edges = Map.groupBy(serverImports, ({ name }) => name);
  const findReachable = (start) => {
    const reachable = new Set([start]);
    for (const name of reachable) for (const { target } of edges.get(name) ?? []) reachable.add(target);
    return reachable;
  };
  const reachable = new Map([...edges.keys()].map((name) => [name, findReachable(name)]));
  const cycles = [...reachable].map(([name, reachableNames]) =>
    [...reachableNames].filter((otherName) => reachable.get(otherName)?.has(name)),
  );
  // A pane and its components import each other, which verifies that cycle detection works.
  expect(cycles.find((cycle) => cycle.includes('server/pane/pane.ts'))).toContain('server/pane/status.ts');
  expect(cycles.find((cycle) => cycle.length > MAX_CYCLE_SIZE)).toBeUndefined();
});

test('only the input gate writes to a PTY', () => {
  const serverFiles = new Set(serverImports.map(({ name }) => name));
  const writers = [...serverFiles].filter((name) =>
    /\bpty\??\.write\(/.test(readFileSync(join(sourceDirectory, name), 'utf8')),
  );
  expect(writers).toEqual(['server/pane/input.ts']);
});
