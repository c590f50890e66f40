/** Conceals a pane from read-only connections while it contains a web link that would give them more access. */

import * as s from '../../base/schema.ts';
import { createCachedTokenReader, readToken } from '../../host/session/web-tokens.ts';
import type { Pane } from '../pane/pane.ts';
import { definePaneState } from '../pane/persisted-fields.ts';
import { joinWrappedRows } from '../pane/reading.ts';
import { createFieldFactory } from '../persistence/fields.ts';
import type { Feature } from '../session/feature.ts';
import type { Session } from '../session/session.ts';

const TOKEN_PREFIX = '#token=';
const LINK_PATTERN = /#token=([\w-]{32})/g;
const MAX_PARTIAL_LINK_LENGTH = 38;
const PARTIAL_LINK_PATTERN = /#[\w=-]*$/;
const SCREEN_SWITCH_PATTERN = /\x1b\[\?(?:1049|1047|47)([hl])/g;
const NUMBER_SIGN = 0x23;
/** One line break or escape sequence inside a token leaves its start or its end intact. */
const TOKEN_FRAGMENT_LENGTH = 10;

/** A link on the alternate screen is erased with that screen. One on the main screen may stay in the history. */
const getState = definePaneState<{ linkScreen?: 'main' | 'alternate' }>({});

const hasText = ({ emulator }: Pane): boolean =>
  emulator.screenTop > emulator.firstLine ||
  emulator.readText(emulator.screenTop, emulator.screenTop + emulator.rows).some(({ text }) => text.trim());

/** Returns the indexes of the links in `text`, except the read-only link of `sessionName`. */
function findLinks(text: string, sessionName: string): number[] {
  if (!text.includes(TOKEN_PREFIX)) return [];
  const readOnlyToken = readToken(sessionName, 'read-only');
  return [...text.matchAll(LINK_PATTERN)].flatMap((match) => (match[1] === readOnlyToken ? [] : match.index));
}

function findTokenFragments(text: string, token: string | undefined): number[] {
  if (!token) return [];
  return [token.slice(0, TOKEN_FRAGMENT_LENGTH), token.slice(-TOKEN_FRAGMENT_LENGTH)]
    .filter((fragment) => text.includes(fragment))
    .flatMap((fragment) => [...text.matchAll(new RegExp(RegExp.escape(fragment), 'g'))].map(({ index }) => index));
}

/** Inspects a restored screen, which a server that did not conceal links may have saved. */
export function inspectRestoredScreen(pane: Pane): void {
  const { emulator } = pane;
  const rows = emulator.readText(emulator.screenTop, emulator.screenTop + emulator.rows);
  pane.inspectOutput(Buffer.from(`${joinWrappedRows(rows).join('\n')}\n`));
}

/** Whether `text` contains a link or a token that would give a read-only viewer more access. */
export function containsWebLink({ address }: Session, text: string): boolean {
  const fullToken = readToken(address.session, 'full');
  if (fullToken && text.includes(fullToken)) return true;
  return (
    text.includes(TOKEN_PREFIX) &&
    text.matchAll(LINK_PATTERN).some(([, token]) => token !== readToken(address.session, 'read-only'))
  );
}

export const webLinkFeature: Feature = {
  fields: {
    pane: [
      createFieldFactory(getState).defineProperty(
        'reboot',
        'webLink',
        s.optional(s.enumeration({ main: 'main', alternate: 'alternate' })),
        'linkScreen',
      ),
    ],
  },
  initPane(pane, session) {
    const state = getState(pane);
    const { emulator } = pane;
    /** The end of the last chunk, if a link may continue from it. */
    let partialLink = '';
    let previousTail = '';
    const readFullToken = createCachedTokenReader(session.address.session, 'full');
    let hasLinkInLastChunk = false;
    const hasLink = (): boolean =>
      hasLinkInLastChunk || (state.linkScreen === 'alternate' ? emulator.modes.alternateScreen : !!state.linkScreen);
    pane.isConcealed = () => hasLink() || partialLink.startsWith(TOKEN_PREFIX);
    pane.inspectOutput = (chunk) => {
      hasLinkInLastChunk = false;
      if (state.linkScreen && !hasLink()) state.linkScreen = undefined;
      if (state.linkScreen === 'main') return;
      const fullToken = readFullToken();
      if (!fullToken && !partialLink && !chunk.includes(NUMBER_SIGN)) return;
      const text = previousTail + chunk.toString('latin1');
      const tail = text.slice(-MAX_PARTIAL_LINK_LENGTH);
      partialLink = PARTIAL_LINK_PATTERN.exec(tail)?.[0] ?? '';
      previousTail = partialLink || tail.slice(1 - TOKEN_FRAGMENT_LENGTH);
      const linkIndexes = [...findLinks(text, session.address.session), ...findTokenFragments(text, fullToken)];
      if (linkIndexes.length === 0) return;
      hasLinkInLastChunk = true;
      const switches = [...text.matchAll(SCREEN_SWITCH_PATTERN)];
      const isOnAlternateScreen = (linkIndex: number): boolean => {
        const lastSwitch = switches.findLast(({ index }) => index < linkIndex);
        return lastSwitch ? lastSwitch[1] === 'h' : emulator.modes.alternateScreen;
      };
      state.linkScreen = linkIndexes.every(isOnAlternateScreen) ? 'alternate' : 'main';
    };
    pane.started.on(() => {
      if (state.linkScreen && !session.settings.config.recovery.keep_screens && !hasText(pane))
        state.linkScreen = undefined;
    });
  },
};
