import { sliceRow } from '../cells.ts';
import { isBefore, type Point, type Transcript } from './transcript.ts';
import { listTokens, readLogicalLine } from './words.ts';

/** Finds the OSC 8 hyperlink at `point`, or else the plain-text URL. `end` is inclusive. */
export function findLink(transcript: Transcript, point: Point): { url: string; start: Point; end: Point } | undefined {
  if (point.x >= transcript.getCells(point.line).length) return undefined;
  const { text, points } = readLogicalLine(transcript, point.line);
  const offset = points.findLastIndex((other) => !isBefore(point, other));
  const getHyperlink = (index: number): string | undefined => {
    const cell = points[index];
    return cell && sliceRow(transcript.getRow(cell.line), cell.x, cell.x + 1)[0]?.link;
  };
  const buildLink = (url: string, first: number, last: number): ReturnType<typeof findLink> => {
    const { line, x } = points[last] as Point;
    return {
      url,
      start: points[first] as Point,
      end: { line, x: transcript.getCells(line)[x + 1] === '' ? x + 1 : x },
    };
  };
  const hyperlink = getHyperlink(offset);
  if (hyperlink) {
    let [first, last] = [offset, offset];
    while (getHyperlink(first - 1) === hyperlink) first--;
    while (getHyperlink(last + 1) === hyperlink) last++;
    return buildLink(hyperlink, first, last);
  }
  const token = listTokens(text).find(
    ({ kind, index, text }) => kind === 'url' && index <= offset && offset < index + text.length,
  );
  return token && buildLink(token.text, token.index, token.index + token.text.length - 1);
}
