/** Returns the byte length of the incomplete UTF-8 character at the end of `bytes`, or 0 if there is none. */
function countIncompleteBytes(bytes: Uint8Array): number {
  for (let length = 1; length <= 3 && length <= bytes.length; length++) {
    const byte = bytes[bytes.length - length] as number;
    if (byte < 0x80) return 0;
    if (byte >= 0xc0) return length < Math.clz32(~byte << 24) ? length : 0;
  }
  return 0;
}

/** Buffers incomplete characters: xterm.js drops one split after a 0x80 byte, as `…`, `•` and U+200D can be. */
export class Utf8Buffer {
  private pendingBytes: Uint8Array | undefined;

  takeCompleteBytes(chunk: Uint8Array): Uint8Array {
    const bytes = this.pendingBytes ? Buffer.concat([this.pendingBytes, chunk]) : chunk;
    const length = countIncompleteBytes(bytes);
    this.pendingBytes = length > 0 ? Uint8Array.from(bytes.subarray(-length)) : undefined;
    return length > 0 ? bytes.subarray(0, -length) : bytes;
  }

  clear(): void {
    this.pendingBytes = undefined;
  }
}
