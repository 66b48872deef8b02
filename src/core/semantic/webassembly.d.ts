/** Node has these, but their types come only with TypeScript's browser libraries. */
declare namespace WebAssembly {
  interface Module {
    readonly [Symbol.toStringTag]: "WebAssembly.Module";
  }
  const Module: new (bytes: Uint8Array) => Module;
  const Instance: new (module: Module, imports: object) => { exports: object };
  const Memory: new (pages: { initial: number }) => { buffer: ArrayBuffer; grow(pages: number): number };
}
