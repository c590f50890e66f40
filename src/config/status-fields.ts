export const STATUS_ROW_FIELDS = [
  'session',
  'host',
  'workspace',
  'directory',
  'branch',
  'program',
  'time',
  'date',
] as const;
export type StatusRowField = (typeof STATUS_ROW_FIELDS)[number];

export const FIELD_PATTERN = /\{([^{}]*)\}/g;
export const TOKEN_PREFIX = 'token:';

export const findUnknownField = (template: string): string | undefined =>
  template
    .matchAll(FIELD_PATTERN)
    .find(
      ([, name = '']) => !name.startsWith(TOKEN_PREFIX) && !STATUS_ROW_FIELDS.includes(name as StatusRowField),
    )?.[0];
