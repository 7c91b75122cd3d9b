// What bundlers define, and the modules that web/bundle.js writes. binary.ts says what they are for.

interface ImportMeta {
  readonly env?: { readonly PROD?: boolean };
  readonly webpack?: number;
}

declare module "*.hex.js" {
  const digits: string;
  export default digits;
}
