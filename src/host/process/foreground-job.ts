/** The foreground job of a pane's terminal. */
import { processReader } from './platform.ts';

export type { Job, JobProcess } from './process-reader.ts';

export const {
  isEnvironmentComplete,
  readEnvironment: readProcessEnvironment,
  readForegroundGroup,
  readForegroundJob,
} = processReader;
