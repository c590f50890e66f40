import { formatDefaultConfig } from '../config/default-file.ts';

export { DEFAULT_CONFIG } from '../config/options.ts';
export const DEFAULT_CONFIG_TEXT: string = formatDefaultConfig();
