/** Words and glyphs that many agents share. They support structural evidence, and never suffice alone. */

export const INTERRUPT_HINT = /(?:\besc(?:ape)?|\bctrl[+-]c|\^C|⎋)\W{1,3}(?:\w+ ){0,2}(?:interrupt|stop|cancel|abort)/i;
/** A glyph that programs use only as a frame of a spinner. */
export const SPINNER_GLYPH = /[\u2801-\u28ff]|\ud83c[\udf11-\udf18]/;
/** Such as `Thinking…`, or a timer that has just started. */
export const PROGRESS_LABEL = /^[^\p{L}]*\p{L}+ing\b[^.]{0,40}(?:…|\.{2,3})|\b0 ?s\b/u;
export const KEY_HINT = /\b(enter|esc(ape)?|return)\b|[↵⏎↑↓]/i;
export const CONFIRM_HINT =
  /(\benter|[↵⏎]):? (to )?(confirm|select|choose|continue|submit|accept|approve)\b|\bpress (enter|any key) to\b|↑\/?↓:? (to )?(choose|select|navigate|move)\b/i;
export const AFFIRMATIVE = /\b(yes|allow|approve|accept|confirm|ok|run|apply|trust|proceed|continue)\b/i;
export const NEGATIVE = /\b(no|deny|reject|cancel|decline|skip|abort|exit|quit)\b/i;
