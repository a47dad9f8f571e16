// The two functions that the adapter uses, so that building this package does not need Next.js installed.

declare module 'next/headers' {
  export function headers(): Promise<Headers>;
}

declare module 'next/navigation' {
  export function redirect(url: string): never;
}
