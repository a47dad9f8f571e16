import { TemporaryAuthError } from '@auth-platform/server';
import { auth } from '../../lib/auth';

export default async function Profile() {
  await auth.requireSession('/profile');
  let token;
  try {
    token = await auth.getAccessToken();
  } catch (error) {
    if (!(error instanceof TemporaryAuthError)) throw error;
    return <p>You are still signed in, but this page is not available. Try again shortly.</p>;
  }
  const userInfo: unknown = await fetch(`${process.env.ISSUER}/oauth2/userinfo`, {
    headers: { authorization: `Bearer ${token}` },
  })
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);
  return userInfo ? <pre>{JSON.stringify(userInfo, null, 2)}</pre> : <p>Your profile could not be loaded.</p>;
}
