// Two widgets load in half the time of the whole library, but have no published types of their own.
declare module 'blessed/lib/widgets/screen.js' {
  export default class Screen {
    static _bound: boolean;
    constructor(options: object);
    lines: [number, string][][];
    children: unknown[];
    _borderStops: Record<number, boolean>;
    _dockBorders(): void;
    alloc(): void;
    clearRegion(left: number, right: number, top: number, bottom: number): void;
    fillRegion(attribute: number, text: string, left: number, right: number, top: number, bottom: number): void;
  }
}

declare module 'blessed/lib/widgets/box.js' {
  export default class Box {
    constructor(options: object);
    render(): { xi: number; xl: number; yi: number; yl: number } | undefined;
  }
}
