/** Reads one manifest file, and checks what a schema cannot: patterns, regions and the limits on gates. */

import { getErrorMessage } from '../../base/text.ts';
import { findKeyLine, parseToml } from '../../base/toml.ts';
import type { ManifestFile } from '../../protocol/manifest-file.ts';
import { compilePattern } from '../pattern.ts';
import { isHerdrRegion, validateRegionName } from '../screen/regions.ts';
import { type Gate, ManifestDocument, type Rule, usesAddedKeys } from './schema.ts';

export interface ParsedManifest {
  file: ManifestFile;
  document: ManifestDocument;
  /** Whether the document uses only Herdr's keys and regions. */
  isPlainHerdr: boolean;
}

type Path = (string | number)[];

const LIMITS = { depth: 8, gates: 512, stringsInGate: 32, strings: 1024 };
const SHAPE_PATTERN_KEYS = [
  'top',
  'prompt',
  'margin',
  'bottom',
  'placeholder',
  'question',
  'row',
  'after',
  'ignore',
  'choice',
  'hint',
];

class ManifestValidator {
  isPlainHerdr: boolean;
  private gateCount = 0;
  private stringCount = 0;

  constructor(
    private readonly file: ManifestFile,
    private readonly document: ManifestDocument,
  ) {
    this.isPlainHerdr = !usesAddedKeys(document);
    for (const [index, rule] of document.rules?.entries() ?? []) this.checkRule(rule, ['rules', index]);
    for (const [index, gate] of document.signature?.entries() ?? []) this.checkGate(gate, ['signature', index], 0);
    for (const key of ['input', 'dialog', 'transcript'] as const) this.checkShape(document[key], [key]);
    if (document.daemon) this.checkPattern(document.daemon, ['daemon']);
  }

  private fail(path: Path, cause: string): never {
    throw new Error(`${this.file.path}:${findKeyLine(this.file.text, path)}: ${cause}`);
  }

  private checkRule(rule: Rule, path: Path): void {
    const hasVisibleKey = rule.visible_idle || rule.visible_blocker || rule.visible_working;
    if (rule.skip_state_update && (rule.state !== 'unknown' || hasVisibleKey)) {
      this.fail([...path, 'skip_state_update'], 'skip_state_update needs state = "unknown" and no visible_* key');
    }
    this.checkGate(rule, path, 0);
  }

  private checkGate(gate: Gate & Partial<Rule>, path: Path, depth: number): void {
    const { contains = [], regex = [], line_regex = [], all = [], any = [], not = [], region } = gate;
    const gateStringCount = contains.length + regex.length + line_regex.length;
    this.stringCount += gateStringCount;
    if (depth > LIMITS.depth) this.fail(path, `gates may be nested ${LIMITS.depth} deep at most`);
    if (++this.gateCount > LIMITS.gates) this.fail(path, `a file may have ${LIMITS.gates} rules and gates at most`);
    if (gateStringCount > LIMITS.stringsInGate)
      this.fail(path, `a gate may have ${LIMITS.stringsInGate} strings at most`);
    if (this.stringCount > LIMITS.strings) this.fail(path, `a file may have ${LIMITS.strings} strings at most`);
    const testsLayout = (gate.input_box ?? gate.in_menu ?? gate.changed_within_ms) !== undefined;
    const negatedGateCount = path.at(-2) === 'not' ? not.length : 0;
    if (gateStringCount + all.length + any.length + negatedGateCount === 0 && !testsLayout) {
      this.fail(path, 'nothing to match: give contains, regex, line_regex, all or any');
    }
    const regionError = region === undefined ? undefined : validateRegionName(region, this.document.min_engine_version);
    if (regionError) this.fail([...path, 'region'], regionError);
    if (usesAddedKeys(gate) || (region && (depth > 0 || !isHerdrRegion(region)))) this.isPlainHerdr = false;
    for (const [key, sources] of Object.entries({ regex, line_regex })) {
      for (const [index, source] of sources.entries()) this.checkPattern(source, [...path, key, index]);
    }
    for (const [key, gates] of Object.entries({ all, any, not })) {
      for (const [index, nestedGate] of gates.entries()) this.checkGate(nestedGate, [...path, key, index], depth + 1);
    }
  }

  private checkShape(value: unknown, path: Path): void {
    const key = path.findLast((part) => typeof part === 'string') ?? '';
    if (typeof value === 'string' && SHAPE_PATTERN_KEYS.includes(key)) this.checkPattern(value, path);
    if (typeof value !== 'object' || value === null) return;
    for (const [name, child] of Object.entries(value)) {
      this.checkShape(child, [...path, Array.isArray(value) ? Number(name) : name]);
    }
  }

  private checkPattern(source: string, path: Path): void {
    // The tests compile the built-in patterns; doing so here would slow every start.
    if (this.file.builtIn) return;
    try {
      compilePattern(source);
    } catch (error) {
      this.fail(path, `bad pattern ${JSON.stringify(source)}: ${getErrorMessage(error)}`);
    }
  }
}

/** Throws `path:line: cause`. */
export function parseManifest(file: ManifestFile): ParsedManifest {
  if (file.error) throw new Error(`${file.path}:1: ${file.error}`);
  const document = parseToml(file.path, file.text, ManifestDocument);
  return { file, document, isPlainHerdr: new ManifestValidator(file, document).isPlainHerdr };
}
