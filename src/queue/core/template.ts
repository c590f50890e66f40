/** Substitutes `{{item}}`, `{{id}}` and `{{result.ID}}`. Other text in braces is unchanged. */

export const PLACEHOLDER = /\{\{\s*(item|id|result\.[\w.-]+)\s*\}\}/g;

export const listPlaceholders = (text: string): string[] =>
  [...text.matchAll(PLACEHOLDER)].map(([, name]) => name as string);

export const fillPrompt = (text: string, resolvePlaceholder: (name: string) => string): string =>
  text.replace(PLACEHOLDER, (_, name) => resolvePlaceholder(name));
