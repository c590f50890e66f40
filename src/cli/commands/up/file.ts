/** A workspace declared in TOML. */
import { homedir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import * as z from 'zod';
import { findKeyLine, parseToml } from '../../../base/toml.ts';
import { isDirectory } from '../../../host/fs/files.ts';
import { Label } from '../../../protocol/method.ts';
import { Preset } from '../../../protocol/methods/layout.ts';
import { SplitDirection } from '../../../protocol/records.ts';

const MAX_PANES = 200;

/** Keys valid on the workspace, a tab or a pane. `cwd` and `env` are inherited. */
const commonKeys = {
  label: Label.optional(),
  cwd: z.string().optional(),
  env: z.record(z.string(), z.union([z.string(), z.int(), z.boolean()]).transform(String)).optional(),
};

const Pane = z
  .strictObject({
    ...commonKeys,
    split: SplitDirection.optional(),
    ratio: z.number().min(0.1, 'must be from 0.1 to 0.9').max(0.9, 'must be from 0.1 to 0.9').optional(),
    run: z.string().optional(),
    command: z.array(z.string()).min(1, 'must name a program').optional(),
    agent: z.string().optional(),
    name: z.string().optional(),
    args: z.array(z.string()).optional(),
    prompt: z.string().optional(),
  })
  .refine(
    (pane) => [pane.run, pane.command, pane.agent].filter(Boolean).length <= 1,
    'specify only one of run, command and agent',
  )
  .refine((pane) => pane.agent || !(pane.name ?? pane.args ?? pane.prompt), 'name, args and prompt need an agent');

const Tab = z.strictObject({
  ...commonKeys,
  layout: Preset.optional(),
  pane: z.array(Pane).min(1, 'is empty').default([{}]),
});

const WorkspaceFile = z.strictObject({
  version: z.literal(1).optional(),
  env_file: z.union([z.string(), z.array(z.string())]).default([]),
  ...commonKeys,
  tab: z
    .array(Tab)
    .min(1, 'is empty')
    .refine(
      (tabs) => tabs.flatMap(({ pane }) => pane).length <= MAX_PANES,
      `a file may declare ${MAX_PANES} panes at most`,
    ),
});

interface LaunchContext {
  cwd: string;
  env: Record<string, string>;
}
export type DeclaredPane = Omit<z.output<typeof Pane>, keyof LaunchContext> & LaunchContext;
export interface DeclaredWorkspace {
  label: string;
  envFiles: string[];
  tabs: { label?: string; layout?: Preset; panes: DeclaredPane[] }[];
}

const resolvePath = (directory: string, path: string): string =>
  resolve(directory, path.replace(/^~(?=\/|$)/, homedir));

/** Resolves each `cwd` to an absolute path, relative to the file's directory. Throws `path:line: cause`. */
export function readWorkspaceFile(path: string, text: string): DeclaredWorkspace {
  const file = parseToml(path, text, WorkspaceFile);
  const resolveContext = (
    parent: LaunchContext,
    overrides: Partial<LaunchContext>,
    keyPath: PropertyKey[],
  ): LaunchContext => {
    const cwd = resolvePath(parent.cwd, overrides.cwd ?? '.');
    if (!isDirectory(cwd))
      throw new Error(`${path}:${findKeyLine(text, [...keyPath, 'cwd'])}: no such directory: ${cwd}`);
    return { cwd, env: { ...parent.env, ...overrides.env } };
  };
  const rootContext = resolveContext({ cwd: dirname(resolve(path)), env: {} }, file, []);
  const tabs = file.tab.map((tab, tabIndex) => {
    const tabContext = resolveContext(rootContext, tab, ['tab', tabIndex]);
    const panes = tab.pane.map((pane, paneIndex) => ({
      ...pane,
      ...resolveContext(tabContext, pane, ['tab', tabIndex, 'pane', paneIndex]),
    }));
    return { label: tab.label, layout: tab.layout, panes };
  });
  const envFiles = [file.env_file].flat().map((envFile) => resolvePath(dirname(path), envFile));
  return { label: file.label?.trim() || basename(rootContext.cwd), envFiles, tabs };
}
