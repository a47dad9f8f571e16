import { auth } from '../lib/auth';

export default async function Home() {
  const session = await auth.getSession();
  if (!session) return <a href="/auth/login">Sign in</a>;
  return (
    <>
      <p>Signed in as {session.user.email}</p>
      <form method="post" action="/auth/logout">
        <button>Sign out</button>
      </form>
    </>
  );
}
