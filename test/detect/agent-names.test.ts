import { globSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { catalog } from './support.ts';

const SOURCE_DIRECTORY = join(import.meta.dirname, '../../src');
// These ids are also ordinary programming terms.
const AMBIGUOUS_IDS = ['cursor', 'generic'];
const ALLOWED_CASES = {
  "the queue's default kind": /agent(:| =) \['claude'\]|Default: claude\./g,
  'examples in help': /such as claude or \w+|Install the skill for Claude Code, and for Codex/g,
  'formats named after a plugin API': /'(pi_extension|opencode_plugin|hermes_plugin)'/g,
  'formats named after a transcript': /\b(claude|codex|gemini|pi)_jsonl|opencode_sqlite/g,
  'templates for those APIs':
    /build(PiExtension|OpencodePlugin|Hermes(Manifest|Plugin))|function \(pi\)|pi\.on\(|what Hermes is doing/g,
  "an enumeration of Herdr's protocol": /HERDR_TARGETS =\s+'.*'/g,
  'an XML entity': /&amp;/g,
};

const stripComments = (source) => source.replace(/^\s*\/\*[\s\S]*?\*\/|(^|\s)\/\/ .*/gm, '');
const splitWords = (line) =>
  line
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);

test('source code outside comments names no built-in agent', () => {
  const ids = catalog.manifests.map(({ id }) => id).filter((id) => !AMBIGUOUS_IDS.includes(id));
  const names = [...ids, 'claudecode'];
  // Each reader of a transcript format is named after the agent that defines the format.
  const paths = globSync(join(SOURCE_DIRECTORY, '**/*.ts')).filter((path) => !path.includes('/transcripts/formats/'));
  const violations = paths.flatMap((path) =>
    Object.values(ALLOWED_CASES)
      .reduce((source, pattern) => source.replace(pattern, ''), stripComments(readFileSync(path, 'utf8')))
      .split('\n')
      .filter((line) => splitWords(line).some((word) => names.includes(word)) || /CURSOR_AGENT|cursor-agent/.test(line))
      .map((line) => `${basename(path)}: ${line.trim()}`),
  );
  expect(paths.length).toBeGreaterThan(0);
  expect(violations).toEqual([]);
});
