import { hasLostLoginContext } from '../../host/system/login-context.ts';
import type { Problems } from '../persistence/storage.ts';

/** A restart inherits the same context, so only a new server has a working one. */
export async function checkLoginContext(problems: Problems): Promise<void> {
  if (!(await hasLostLoginContext())) return;
  problems.report(
    'login-context',
    'the macOS login that started this server has ended, so DNS and user lookups fail in its panes; outside covey, run `covey server stop`, then `covey`',
  );
}
