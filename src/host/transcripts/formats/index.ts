import type { TranscriptFormatName } from '../../../detect/manifest/host-schema.ts';
import type { TranscriptFormat } from '../format.ts';
import { claudeFormat } from './claude.ts';
import { codexFormat } from './codex.ts';
import { geminiFormat } from './gemini.ts';
import { opencodeFormat } from './opencode.ts';
import { piFormat } from './pi.ts';

export const FORMATS: Record<TranscriptFormatName, TranscriptFormat> = {
  claude_jsonl: claudeFormat,
  codex_jsonl: codexFormat,
  gemini_jsonl: geminiFormat,
  opencode_sqlite: opencodeFormat,
  pi_jsonl: piFormat,
};
