import { linuxProcessReader } from './linux.ts';
import { macosProcessReader } from './macos.ts';

export const processReader = process.platform === 'linux' ? linuxProcessReader : macosProcessReader;
