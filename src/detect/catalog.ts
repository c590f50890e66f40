import { getErrorMessage } from '../base/text.ts';
import { findKeyLine } from '../base/toml.ts';
import type { ManifestFile } from '../protocol/manifest-file.ts';
import { compileChildVariables } from './manifest/child-variables.ts';
import { buildManifest, type Manifest, withoutIdentity } from './manifest/manifest.ts';
import { type ParsedManifest, parseManifest } from './manifest/parse.ts';
import { matchesPattern } from './pattern.ts';
import { listCandidateCommands, type ProcessDescriptor } from './recognise.ts';

export type { Manifest, ManifestFile };

const toLookupKey = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/\.([cm]?js|exe|cmd|bat|ps1)$/, '');

/** All active manifests: the built-in ones, overridden by the user's. */
export class Catalog {
  /** Manifest errors, each formatted as `file:line: cause`. */
  readonly problems: string[] = [];
  readonly manifests: Manifest[];
  private readonly childVariablePattern: RegExp;
  private readonly parsedByPath = new Map<string, ParsedManifest>();
  private readonly byName = new Map<string, Manifest>();

  /** A file that fails to parse retains the version that it had in `previous`. */
  constructor(files: readonly ManifestFile[], previous?: Catalog) {
    for (const file of files) this.parseFile(file, previous?.parsedByPath.get(file.path));
    const getLoadOrder = ({ file, document }: ParsedManifest): number =>
      (file.builtIn ? 0 : 2) + (document.extends ? 1 : 0);
    for (const parsed of [...this.parsedByPath.values()].sort((a, b) => getLoadOrder(a) - getLoadOrder(b)))
      this.registerManifest(parsed);
    this.manifests = [...new Set(this.byName.values())].sort((a, b) => (a.id < b.id ? -1 : 1));
    this.childVariablePattern = compileChildVariables(this.manifests);
  }

  /** Whether any agent sets the variable `name` in its child processes. */
  isChildVariable(name: string): boolean {
    return this.childVariablePattern.test(name);
  }

  isDaemonCommand(commandLine: string): boolean {
    return this.manifests.some(({ daemon }) => daemon !== undefined && matchesPattern(daemon, commandLine));
  }

  isSpinnerGlyph(glyph: string): boolean {
    return this.manifests.some(({ title_spinner }) => title_spinner?.includes(glyph));
  }

  find(kindOrAlias: string): Manifest | undefined {
    return this.byName.get(kindOrAlias) ?? this.byName.get(toLookupKey(kindOrAlias));
  }

  /** Identifies the agent among `processes`, and returns its manifest and arguments. */
  recogniseAgent(processes: readonly ProcessDescriptor[]): { manifest: Manifest; args: string[] } | undefined {
    const hintedManifest = processes.map(({ agentHint }) => this.find(agentHint ?? '')).find(Boolean);
    for (const { program, args } of processes.flatMap(listCandidateCommands)) {
      const manifest =
        this.find(program.slice(program.lastIndexOf('/') + 1)) ??
        this.manifests.find(({ scripts }) => scripts?.some((part) => program.includes(part)));
      if (manifest && manifest === (hintedManifest ?? manifest)) return { manifest, args };
    }
    return hintedManifest && { manifest: hintedManifest, args: [] };
  }

  private parseFile(file: ManifestFile, previous: ParsedManifest | undefined): void {
    try {
      this.parsedByPath.set(
        file.path,
        previous?.file.text === file.text && !file.error ? previous : parseManifest(file),
      );
    } catch (error) {
      this.problems.push(getErrorMessage(error));
      if (previous) this.parsedByPath.set(file.path, previous);
    }
  }

  private registerManifest(parsed: ParsedManifest): void {
    const { file, document } = parsed;
    const reportProblem = (key: string, cause: string): void =>
      void this.problems.push(`${file.path}:${findKeyLine(file.text, [key])}: ${cause}`);
    const overridden = [document.id, ...(document.aliases ?? [])].map((name) => this.find(name)).find(Boolean);
    const parent = document.extends === undefined ? undefined : this.find(document.extends);
    if (overridden && !overridden.builtIn)
      reportProblem('id', `${overridden.path} already describes "${overridden.id}"`);
    else if (document.extends !== undefined && !parent)
      reportProblem('extends', `extends names an unknown agent "${document.extends}"`);
    else {
      const manifest = buildManifest(parsed, { ...overridden, ...(parent && withoutIdentity(parent)) });
      for (const name of manifest.aliases) this.byName.set(toLookupKey(name), manifest);
    }
  }
}
