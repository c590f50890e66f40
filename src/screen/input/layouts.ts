/** Maps the keys of non-Latin layouts to the US keys at the same physical positions. */
import { createKey, getModifierBits, type Key } from './key.ts';

const US_KEYS = "`qwertyuiop[]\\asdfghjkl;'zxcvbnm,./";

/** In the order of `US_KEYS`; a space is a key with no character of its own. Right-to-left letters are escaped. */
const LAYOUTS = {
  russian: 'ёйцукенгшщзхъ фывапролджэячсмитьбю ',
  ukrainian: ' йцукенгшщзхїґфівапролджєячсмитьбю ',
  belarusian: 'ёйцукенгшўзх  фывапролджэячсмітьбю ',
  greek: '  ςερτυθιοπ   ασδφγηξκλ  ζχψωβνμ   ',
  hebrew:
    '   \u05e7\u05e8\u05d0\u05d8\u05d5\u05df\u05dd\u05e4   \u05e9\u05d3\u05d2\u05db\u05e2\u05d9\u05d7\u05dc\u05da\u05e3 \u05d6\u05e1\u05d1\u05d4\u05e0\u05de\u05e6\u05ea\u05e5 ',
  arabic:
    '\u0630\u0636\u0635\u062b\u0642\u0641\u063a\u0639\u0647\u062e\u062d\u062c\u062f \u0634\u0633\u064a\u0628\u0644\u0627\u062a\u0646\u0645\u0643\u0637\u0626\u0621\u0624\u0631\ufefb\u0649\u0629\u0648\u0632\u0638',
  persian:
    '\u200d\u0636\u0635\u062b\u0642\u0641\u063a\u0639\u0647\u062e\u062d\u062c\u0686 \u0634\u0633\u06cc\u0628\u0644\u0627\u062a\u0646\u0645\u06a9\u06af\u0638\u0637\u0632\u0631\u0630\u062f\u067e\u0648  ',
  thai: ' ๆไำพะัีรนยบลฃฟหกดเ้่าสวงผปแอิืทมใฝ',
  armenian: '՝ճփբսմուկըթծց ջվգեանիտհպրժդչյզլքխշռ',
  georgian: ' ქწერტყუიოპ   ასდფგჰჯკლ  ზხცვბნმ   ',
  korean: ' ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ   ㅁㄴㅇㄹㅎㅗㅓㅏㅣ  ㅋㅌㅊㅍㅠㅜㅡ   ',
};

function findUsKey(character: string): string | undefined {
  // An input method in full-width mode types `ｃ`.
  if (/^[\uff01-\uff5e]$/.test(character)) return character.normalize('NFKC');
  const layout = Object.values(LAYOUTS).find((keys) => keys.includes(character));
  return layout && US_KEYS[layout.indexOf(character)];
}

/** Returns the key for commands. The terminal's report of the physical key takes precedence over `LAYOUTS`. */
export function toPhysicalKey(key: Key): Key {
  if (key.name < '\x80') return key;
  const name = key.baseName ?? findUsKey(key.name);
  return name ? createKey(name, getModifierBits(key)) : key;
}
