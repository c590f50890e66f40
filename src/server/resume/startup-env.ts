/** The variables of a new shell after its start-up files, which tell them apart from those that the user exported. */

import { readShellEnvironment } from '../../host/process/environment.ts';
import { buildHelperEnvironment } from '../session/environment.ts';
import type { Session } from '../session/session.ts';

type Env = Record<string, string>;

const startupEnvs = new WeakMap<Session, Env>();
const pendingLoads = new WeakMap<Session, Promise<void>>();

export const getStartupEnv = (session: Session): Env | undefined => startupEnvs.get(session);

export const setStartupEnv = (session: Session, env: Env): void => void startupEnvs.set(session, env);

/** Runs the shell at most once per server. */
export const loadStartupEnv = (session: Session): Promise<void> =>
  pendingLoads.getOrInsertComputed(session, async () => {
    const baseEnv = buildHelperEnvironment(session, {}, {});
    setStartupEnv(session, await readShellEnvironment(session.settings.getShellCommand(baseEnv), baseEnv));
  });
