import type { ReactNode } from 'react';

export const metadata = { title: 'Next.js example' };

export default function Layout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body style={{ fontFamily: 'system-ui, sans-serif', maxWidth: '40rem', margin: '4rem auto' }}>
        <nav>
          <a href="/">Home</a> · <a href="/profile">Profile</a>
        </nav>
        <h1>Next.js example</h1>
        {children}
      </body>
    </html>
  );
}
